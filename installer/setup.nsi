; The per-user setup program. build.py defines PAYLOAD, REMOVALS, SETUP, VERSION and COMPRESS.

Target amd64-unicode
RequestExecutionLevel user
ManifestDPIAware true
!if ${COMPRESS} = 1
  SetCompressor /SOLID lzma
  SetCompressorDictSize 64
!else
  SetCompress off
!endif

!include MUI2.nsh
!include FileFunc.nsh
!include LogicLib.nsh
!include Sections.nsh
!include WinVer.nsh

!define KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\wcdesk"
!define WINDOW '"$INSTDIR\runtime\pythonw.exe" "-m wcdesk" "$INSTDIR\wcdesk.ico"'
; Windows allows 259 characters in a path, and the deepest installed file takes up to 150.
!define LONGEST_FOLDER 100

Name "wcdesk"
BrandingText "wcdesk ${VERSION}"
OutFile "${SETUP}"
InstallDir "$LOCALAPPDATA\Programs\wcdesk"
InstallDirRegKey HKCU "${KEY}" "InstallLocation"
AllowSkipFiles off

!define MUI_ICON "${PAYLOAD}/wcdesk.ico"
!define MUI_UNICON "${PAYLOAD}/wcdesk.ico"
!define MUI_ABORTWARNING
!define MUI_COMPONENTSPAGE_NODESC
!define MUI_LANGDLL_ALLLANGUAGES
!define MUI_LANGDLL_WINDOWTITLE "wcdesk"
!define MUI_LANGDLL_INFO "언어를 선택하세요. Please choose a language."
!define MUI_WELCOMEPAGE_TEXT "$(Welcome)"
!define MUI_FINISHPAGE_RUN
!define MUI_FINISHPAGE_RUN_FUNCTION OpenWindow
!define MUI_FINISHPAGE_SHOWREADME "$INSTDIR\THIRD-PARTY-NOTICES.txt"
!define MUI_FINISHPAGE_SHOWREADME_TEXT "$(Notices)"
!define MUI_FINISHPAGE_SHOWREADME_NOTCHECKED
!define MUI_UNCONFIRMPAGE_TEXT_TOP "$(ProjectsStay)"

!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_COMPONENTS
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE Korean
!insertmacro MUI_LANGUAGE English
!insertmacro MUI_RESERVEFILE_LANGDLL

!macro Say NAME KOREAN ENGLISH
  LangString ${NAME} ${LANG_KOREAN} "${KOREAN}"
  LangString ${NAME} ${LANG_ENGLISH} "${ENGLISH}"
!macroend
!insertmacro Say Welcome \
  "회귀수량 예측과 물순환 분석 도구 wcdesk를 설치합니다.$\n$\n관리자 권한과 인터넷 연결은 필요하지 않습니다. 이전 버전이 있으면 새 버전으로 바꾸며, 프로젝트와 설정은 그대로 유지됩니다." \
  "This installs wcdesk, for return-flow forecasts and water-cycle analyses.$\n$\nIt needs neither administrator rights nor the internet. An earlier version is replaced, and your projects and settings are kept."
!insertmacro Say Desktop "바탕 화면 바로 가기" "Desktop shortcut"
!insertmacro Say Notices "오픈소스 라이선스 보기" "Show the third-party licences"
!insertmacro Say Preparing "빠르게 시작할 수 있도록 준비하는 중..." "Preparing for a quick start..."
!insertmacro Say ProjectsStay \
  "wcdesk를 제거합니다. 프로젝트와 설정은 삭제하지 않습니다." \
  "wcdesk will be removed. Your projects and settings stay."
!insertmacro Say Running \
  "wcdesk가 실행 중입니다. 작업을 저장하고 창을 닫은 뒤 다시 시도하세요." \
  "wcdesk is running. Save your work, close it, and try again."
!insertmacro Say BadFolder \
  "이 폴더에는 설치할 수 없습니다. 쓰기 권한이 있고 경로가 ${LONGEST_FOLDER}자 이하인 폴더를 선택하세요." \
  "wcdesk cannot be installed there. Choose a folder that you may write to, with a path of at most ${LONGEST_FOLDER} characters."
!insertmacro Say NotRemoved \
  "이전 버전을 제거하지 못했습니다. Windows 설정의 앱 목록에서 제거한 뒤 다시 설치하세요." \
  "The earlier version could not be removed. Remove it under Apps in the Windows settings, then install again."
!insertmacro Say OldWindows \
  "Windows 10 버전 1809 이상이 필요합니다." \
  "wcdesk needs Windows 10 version 1809 or later."

VIProductVersion "${VERSION}.0"
VIAddVersionKey /LANG=0 ProductName "wcdesk"
VIAddVersionKey /LANG=0 ProductVersion "${VERSION}"
VIAddVersionKey /LANG=0 FileVersion "${VERSION}"
VIAddVersionKey /LANG=0 FileDescription "wcdesk setup"
VIAddVersionKey /LANG=0 LegalCopyright "See THIRD-PARTY-NOTICES.txt"

!macro Fail STATUS MESSAGE
  MessageBox MB_OK|MB_ICONSTOP "${MESSAGE}" /SD IDOK
  SetErrorLevel ${STATUS}
  Abort
!macroend

; Windows does not let anyone write to a DLL that a running program has loaded.
!macro WaitUntilClosed FOLDER
  ${DoWhile} ${FileExists} "${FOLDER}\runtime\python311.dll"
    ClearErrors
    FileOpen $0 "${FOLDER}\runtime\python311.dll" a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    ${If} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "$(Running)" /SD IDCANCEL IDCANCEL`
      SetErrorLevel 3
      Abort
    ${EndIf}
  ${Loop}
!macroend

; Only the earlier version's own uninstaller knows every file that it brought.
!macro RemoveEarlier FOLDER
  ${If} ${FileExists} "${FOLDER}\uninstall-wcdesk.exe"
    !insertmacro WaitUntilClosed "${FOLDER}"
    ClearErrors
    ExecWait '"${FOLDER}\uninstall-wcdesk.exe" /S _?=${FOLDER}' $0
    ${If} ${Errors}
    ${OrIf} $0 <> 0
      !insertmacro Fail 5 "$(NotRemoved)"
    ${EndIf}
    Delete "${FOLDER}\uninstall-wcdesk.exe"
  ${EndIf}
!macroend

Section "wcdesk"
  SectionIn RO
  StrLen $0 $INSTDIR
  ${If} $0 > ${LONGEST_FOLDER}
    !insertmacro Fail 4 "$(BadFolder)"
  ${EndIf}
  CreateDirectory $INSTDIR
  ClearErrors
  GetTempFileName $0 $INSTDIR
  ${If} ${Errors}
    !insertmacro Fail 4 "$(BadFolder)"
  ${EndIf}
  Delete $0

  ReadRegStr $1 HKCU "${KEY}" "InstallLocation"
  ${If} $1 != ""
  ${AndIf} $1 != $INSTDIR
    !insertmacro RemoveEarlier $1
    RMDir $1
  ${EndIf}
  !insertmacro RemoveEarlier $INSTDIR

  ; The uninstaller comes first, so that even an interrupted installation can be removed.
  SetOutPath $INSTDIR
  WriteUninstaller "$INSTDIR\uninstall-wcdesk.exe"
  WriteRegStr HKCU "${KEY}" DisplayName "wcdesk"
  WriteRegStr HKCU "${KEY}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${KEY}" DisplayIcon "$INSTDIR\wcdesk.ico"
  WriteRegStr HKCU "${KEY}" InstallLocation "$INSTDIR"
  WriteRegStr HKCU "${KEY}" UninstallString '"$INSTDIR\uninstall-wcdesk.exe"'
  WriteRegStr HKCU "${KEY}" QuietUninstallString '"$INSTDIR\uninstall-wcdesk.exe" /S'
  WriteRegDWORD HKCU "${KEY}" NoModify 1
  WriteRegDWORD HKCU "${KEY}" NoRepair 1
  SectionGetSize 0 $0
  WriteRegDWORD HKCU "${KEY}" EstimatedSize $0
  File /r "${PAYLOAD}/*"

  DetailPrint "$(Preparing)"
  nsExec::Exec '"$INSTDIR\runtime\python.exe" -m compileall -qq -j 0 -x "site-packages.(torch|sympy|networkx|setuptools|pygments.lexers)" "$INSTDIR\runtime\Lib"'
  Pop $0

  ; A shortcut starts in the output path.
  SetOutPath $DOCUMENTS
  CreateShortcut "$SMPROGRAMS\wcdesk.lnk" ${WINDOW}
SectionEnd

Section "$(Desktop)" DesktopSection
  CreateShortcut "$DESKTOP\wcdesk.lnk" ${WINDOW}
SectionEnd

Function .onInit
  ${IfNot} ${Silent}
    !insertmacro MUI_LANGDLL_DISPLAY
  ${EndIf}
  ${IfNot} ${AtLeastBuild} 17763
    !insertmacro Fail 6 "$(OldWindows)"
  ${EndIf}

  ; An upgrade keeps the earlier choice about the desktop shortcut, unless the command line makes one.
  ReadRegStr $0 HKCU "${KEY}" "InstallLocation"
  ${GetParameters} $1
  ${GetOptions} $1 "/SHORTCUT=" $2
  ${If} $2 == ""
  ${AndIf} $0 != ""
  ${AndIfNot} ${FileExists} "$DESKTOP\wcdesk.lnk"
    StrCpy $2 "no"
  ${EndIf}
  ${If} $2 == "no"
    !insertmacro UnselectSection ${DesktopSection}
  ${EndIf}
FunctionEnd

Function OpenWindow
  ExecShell "" "$SMPROGRAMS\wcdesk.lnk"
FunctionEnd

Section Uninstall
  !insertmacro WaitUntilClosed $INSTDIR
  !include "${REMOVALS}"
  Delete "$SMPROGRAMS\wcdesk.lnk"
  Delete "$DESKTOP\wcdesk.lnk"
  DeleteRegKey HKCU "${KEY}"
  Delete "$INSTDIR\uninstall-wcdesk.exe"
  RMDir $INSTDIR
SectionEnd
