@echo off
rem Paths can hold brackets and exclamation marks, so this file has no blocks and no delayed expansion.
setlocal DisableDelayedExpansion
title Installing xlnn
if not exist "%~dp0program\installer.py" goto not_extracted
"%~dp0program\python.exe" -B -s "%~dp0program\installer.py" install
set outcome=%errorlevel%
echo.
pause
exit /b %outcome%

:not_extracted
echo The zip has not been extracted yet. Right-click it, choose Extract All,
echo and double-click Install.cmd in the folder that opens.
echo.
pause
exit /b 1
