; Installs for the current user, with no administrator rights.
;   /S          silently
;   /ALLUSERS   for everyone; start it from an administrator's prompt
;   /D=FOLDER   elsewhere; last on the line, without quotes
; packaging/for_windows.py defines the upper-case names and writes the two lists.

Target ${TARGET}
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor /SOLID lzma

!include MUI2.nsh
!include FileFunc.nsh
!include LogicLib.nsh
!include "${LISTS}"

!define UNINSTALL_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Triptych"
!define CLASSES "Software\Classes"
!define ERROR_IN_USE 32
!define ERROR_ELEVATION_REQUIRED 740

Name "Triptych"
OutFile "${OUTPUT}"
BrandingText "Triptych ${VERSION}"
VIProductVersion "${VERSION}.0"
VIAddVersionKey "ProductName" "Triptych"
VIAddVersionKey "FileDescription" "Triptych installer"
VIAddVersionKey "FileVersion" "${VERSION}"
VIAddVersionKey "LegalCopyright" "The Triptych project"

Var ScopeOption

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_FINISHPAGE_RUN "$INSTDIR\triptych.exe"
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

!macro Refuse CODE MESSAGE
  MessageBox MB_ICONSTOP "${MESSAGE}" /SD IDOK
  SetErrorLevel ${CODE}
  Quit
!macroend

!macro ReadScope
  SetRegView 64
  ${GetParameters} $0
  ClearErrors
  ${GetOptions} $0 "/ALLUSERS" $1
  ${IfNot} ${Errors}
    StrCpy $ScopeOption "/ALLUSERS"
    SetShellVarContext all
  ${EndIf}
!macroend

; A running program cannot be opened for writing.
!macro RefuseWhileRunning PROGRAM
  ${If} ${FileExists} "$INSTDIR\${PROGRAM}"
    ClearErrors
    FileOpen $0 "$INSTDIR\${PROGRAM}" a
    ${If} ${Errors}
      !insertmacro Refuse ${ERROR_IN_USE} "Close Triptych, then try again."
    ${EndIf}
    FileClose $0
  ${EndIf}
!macroend

; An ending that another program has claimed only gains Triptych under "Open with".
!macro Associate ENDING CLASS DESCRIPTION
  WriteRegStr SHCTX "${CLASSES}\${CLASS}" "" "${DESCRIPTION}"
  WriteRegStr SHCTX "${CLASSES}\${CLASS}\DefaultIcon" "" "$INSTDIR\triptych.exe,0"
  WriteRegStr SHCTX "${CLASSES}\${CLASS}\shell\open\command" "" '"$INSTDIR\triptych.exe" "%1"'
  WriteRegStr SHCTX "${CLASSES}\${ENDING}\OpenWithProgids" "${CLASS}" ""
  ReadRegStr $0 HKCR "${ENDING}" ""
  ReadRegStr $1 SHCTX "${CLASSES}\${ENDING}" ""
  ${If} "$0$1" == ""
    WriteRegStr SHCTX "${CLASSES}\${ENDING}" "" "${CLASS}"
  ${EndIf}
!macroend

!macro Dissociate ENDING CLASS DESCRIPTION
  DeleteRegKey SHCTX "${CLASSES}\${CLASS}"
  DeleteRegValue SHCTX "${CLASSES}\${ENDING}\OpenWithProgids" "${CLASS}"
  DeleteRegKey /ifempty SHCTX "${CLASSES}\${ENDING}\OpenWithProgids"
  ReadRegStr $0 SHCTX "${CLASSES}\${ENDING}" ""
  ${If} $0 == "${CLASS}"
    DeleteRegValue SHCTX "${CLASSES}\${ENDING}" ""
  ${EndIf}
  DeleteRegKey /ifempty SHCTX "${CLASSES}\${ENDING}"
!macroend

!macro AnnounceAssociations
  System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"
!macroend

Function .onInit
  !insertmacro ReadScope
  UserInfo::GetAccountType
  Pop $0
  ${If} $ScopeOption != ""
  ${AndIf} $0 != "Admin"
    !insertmacro Refuse ${ERROR_ELEVATION_REQUIRED} "Installing for all users needs an administrator's prompt."
  ${EndIf}
  ${If} $INSTDIR == ""
    ReadRegStr $INSTDIR SHCTX "${UNINSTALL_KEY}" "InstallLocation"
  ${EndIf}
  ${If} $INSTDIR == ""
    StrCpy $INSTDIR "$LOCALAPPDATA\Programs\Triptych"
    ${If} $ScopeOption != ""
      StrCpy $INSTDIR "$PROGRAMFILES64\Triptych"
    ${EndIf}
  ${EndIf}
FunctionEnd

Section
  ; The installed version's own uninstaller knows which files are its.
  ReadRegStr $2 SHCTX "${UNINSTALL_KEY}" "InstallLocation"
  ${If} $2 != ""
  ${AndIf} ${FileExists} "$2\uninstall.exe"
    ExecWait '"$2\uninstall.exe" /S $ScopeOption _?=$2' $3
    ${If} $3 == ${ERROR_IN_USE}
      !insertmacro Refuse ${ERROR_IN_USE} "Close Triptych, then try again."
    ${EndIf}
    Delete "$2\uninstall.exe"
    RMDir "$2"
  ${EndIf}

  SetOutPath "$INSTDIR"
  File /r "${BUNDLE}\*"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  CreateShortcut "$SMPROGRAMS\Triptych.lnk" "$INSTDIR\triptych.exe" "" "" 0 SW_SHOWNORMAL "" "${SUMMARY}"
  !insertmacro ForEachEnding Associate
  !insertmacro AnnounceAssociations

  WriteRegStr SHCTX "${UNINSTALL_KEY}" "DisplayName" "Triptych"
  WriteRegStr SHCTX "${UNINSTALL_KEY}" "DisplayVersion" "${VERSION}"
  WriteRegStr SHCTX "${UNINSTALL_KEY}" "DisplayIcon" "$INSTDIR\triptych.exe"
  WriteRegStr SHCTX "${UNINSTALL_KEY}" "Publisher" "The Triptych project"
  WriteRegStr SHCTX "${UNINSTALL_KEY}" "InstallLocation" "$INSTDIR"
  WriteRegStr SHCTX "${UNINSTALL_KEY}" "UninstallString" '"$INSTDIR\uninstall.exe" $ScopeOption'
  WriteRegStr SHCTX "${UNINSTALL_KEY}" "QuietUninstallString" '"$INSTDIR\uninstall.exe" /S $ScopeOption'
  WriteRegDWORD SHCTX "${UNINSTALL_KEY}" "NoModify" 1
  WriteRegDWORD SHCTX "${UNINSTALL_KEY}" "NoRepair" 1
  SectionGetSize 0 $0
  WriteRegDWORD SHCTX "${UNINSTALL_KEY}" "EstimatedSize" $0
SectionEnd

Function un.onInit
  !insertmacro ReadScope
  ; Started by a double click, it has to find out whose installation this is.
  ReadRegStr $0 HKLM "${UNINSTALL_KEY}" "InstallLocation"
  ${If} $0 == $INSTDIR
    SetShellVarContext all
    UserInfo::GetAccountType
    Pop $0
    ${If} $0 != "Admin"
      ${If} ${Silent}
        SetErrorLevel ${ERROR_ELEVATION_REQUIRED}
      ${Else}
        ExecShell "runas" "$INSTDIR\uninstall.exe" "/ALLUSERS"
      ${EndIf}
      Quit
    ${EndIf}
  ${EndIf}
FunctionEnd

Section Uninstall
  !insertmacro RefuseWhileRunning triptych.exe
  !insertmacro RefuseWhileRunning triptych-cli.exe
  !insertmacro RemoveFiles
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR"
  Delete "$SMPROGRAMS\Triptych.lnk"
  !insertmacro ForEachEnding Dissociate
  !insertmacro AnnounceAssociations
  DeleteRegKey SHCTX "${UNINSTALL_KEY}"
SectionEnd
