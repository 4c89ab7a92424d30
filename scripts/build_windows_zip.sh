#!/usr/bin/env bash
# Build the Windows package on Linux: a 64-bit Python with Tk, xlnn, its libraries and an installer.
# Usage: scripts/build_windows_zip.sh OUT.zip    It needs micromamba, and a python3 with pip.
set -euo pipefail
shopt -s nullglob

PYTHON_VERSION=3.12

if [ $# -ne 1 ] || [[ $1 != *.zip ]]; then
  echo "Usage: $0 OUT.zip" >&2
  exit 2
fi
if ! command -v micromamba >/dev/null; then
  echo "micromamba is needed, to fetch conda-forge's Python for Windows. Install it, and try again." >&2
  exit 2
fi
output=$(realpath "$1")
root=$(realpath "$(dirname "$0")/..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
program=package/program
site=$program/Lib/site-packages

micromamba create --quiet --yes --no-rc --root-prefix mamba --prefix "$work/conda" --platform win-64 \
  --override-channels --channel conda-forge "python=$PYTHON_VERSION" tk >/dev/null

# Take only what runs. The DLLs and Tcl go where python.org has them, so nothing depends on conda or PATH.
mkdir -p $program/tcl $program/Licences
cp -r conda/{DLLs,Lib,python.exe,pythonw.exe} conda/*.dll $program
cp conda/Library/bin/*.dll $program
cp -r conda/Library/lib/{tcl,tk}[0-9]*/ $program/tcl
# On Linux, micromamba damages this file by writing the prefix into it, so take the package's own copy.
cp "$(find mamba -name _tkinter.pyd)" $program/DLLs
rm -rf $program/Lib/{ensurepip,idlelib,lib2to3,pydoc_data,test,turtledemo,venv} $program/tcl/tk*/demos
# Python does without _wmi, which calls a function that Wine lacks.
rm -f $program/DLLs/{_test*,_ctypes_test,_wmi}.pyd $program/api-ms-win-*.dll
# With this file, Python ignores PYTHONHOME, PYTHONPATH and the registry, which other programs may have set.
printf '%s\r\n' DLLs Lib . 'import site' >"$program/python${PYTHON_VERSION/./}._pth"

# Building a wheel writes beside its source, so build from a copy.
mkdir source
cp -r "$root"/{pyproject.toml,README.md,LICENSE,xlnn,vba,workbook_templates} source
python3 -m pip wheel --quiet --no-deps --wheel-dir wheels ./source
# pip reads environment markers for this machine, so what only Windows needs is named here.
# Nothing can be compiled for Windows here, so every dependency needs a wheel.
python3 -m pip install --quiet --no-compile --no-warn-conflicts --root-user-action ignore --target $site \
  --platform win_amd64 --python-version $PYTHON_VERSION --only-binary :all: wheels/xlnn-*.whl colorama pywin32
mv $site/xlwings*.dll $program
rm -rf $site/xlwings/{pro,xlwingslib*}  # these parts are not open source
rm -rf $site/{bin,adodbapi,isapi,pythonwin,PyWin32.chm} $site/xlnn-*/direct_url.json $site/win32*/{[Dd]emos,test}
# Windows extracts and copies small files slowly, and these are about half of them.
find $site/numpy \( -name tests -o -name include -o -name f2py -o -name '*.pyi' \) -prune -exec rm -r {} +
find $site/babel/locale-data -name '*_*.dat' ! -name 'de_*' ! -name 'en_001.*' ! -name 'en_GB.*' -delete
rm -rf $program/tcl/tcl8.*/{msgs,tzdata} $site/win32comext/*/{[Dd]emos,test}/
find $program -name __pycache__ -prune -exec rm -r {} +

for record in conda/conda-meta/*.json; do
  name=$(basename "$record" .json)
  if [[ ! $name =~ ^(ca-certificates|packaging|pip|setuptools|tzdata|wheel)- ]]; then  # these were not copied
    find mamba -type d -path "*/$name/info/licenses" -exec cp -r {} "$program/Licences/$name" \;
  fi
done
for record in "$site"/*.dist-info; do
  licences=$work/$program/Licences/$(basename "$record" .dist-info)
  mkdir "$licences"
  (cd "$record" && find . -type f -iregex '.*\(licen[cs]e\|copying\|notice\|metadata\).*' \
    -exec cp --parents {} "$licences" \;)
done

cp "$root"/scripts/windows/{installer.py,Uninstall.cmd,xlnn.cmd} $program
cp "$root"/scripts/windows/{Install.cmd,Uninstall.cmd,Readme.txt} package
sed -i 's/\r\?$/\r/' package/*.{cmd,txt} $program/*.cmd

(cd package && python3 -m zipfile --create ../package.zip ./*)
mv package.zip "$output"
echo "Built $1, $(($(stat -c %s "$output") / 1000000)) MB"
