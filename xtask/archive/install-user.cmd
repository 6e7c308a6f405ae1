@"%~dp0songscore.exe" install --user
@set status=%errorlevel%
@pause
@exit /b %status%
