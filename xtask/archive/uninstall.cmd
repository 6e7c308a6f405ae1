@"%~dp0songscore.exe" uninstall
@set status=%errorlevel%
@pause
@exit /b %status%
