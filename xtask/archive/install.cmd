@"%~dp0songscore.exe" install
@set status=%errorlevel%
@pause
@exit /b %status%
