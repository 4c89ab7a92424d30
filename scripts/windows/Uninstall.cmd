@echo off
setlocal DisableDelayedExpansion
title Removing xlnn
set "folder=%LOCALAPPDATA%\Programs\xlnn"
if not exist "%folder%\installer.py" goto not_installed
cd /d "%LOCALAPPDATA%"
"%folder%\python.exe" -B -s "%folder%\installer.py" uninstall
if errorlevel 1 goto failed
rem Python cannot delete itself. This file may be in the folder too, so the rest is one line, read beforehand.
rmdir /s /q "%folder%" & echo xlnn is removed. Your workbooks keep their networks, and keep predicting. & pause & exit 0

:not_installed
echo xlnn is not installed.
pause
exit /b 0

:failed
pause
exit /b 1
