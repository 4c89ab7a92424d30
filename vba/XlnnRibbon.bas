Attribute VB_Name = "XlnnRibbon"
' The ribbon's callbacks. Each argument is optional, so that the Macro dialog can run them too.
Option Explicit
Option Private Module

Private Link As New XlnnLink

Public Sub XlnnLoad(Optional ByVal ribbon As IRibbonUI)
    XlnnDescribeFunctions
End Sub

Public Sub XlnnTrain(Optional ByVal control As IRibbonControl)
    Link.PressInWorkbook "train"
End Sub

Public Sub XlnnPredict(Optional ByVal control As IRibbonControl)
    Link.PressInWorkbook "predict"
End Sub

Public Sub XlnnPredictValues(Optional ByVal control As IRibbonControl)
    Link.PressInWorkbook "predict_values"
End Sub

Public Sub XlnnBest(Optional ByVal control As IRibbonControl)
    Link.PressInWorkbook "best"
End Sub

Public Sub XlnnExport(Optional ByVal control As IRibbonControl)
    Link.PressInWorkbook "export"
End Sub

Public Sub XlnnImport(Optional ByVal control As IRibbonControl)
    Link.PressInWorkbook "import"
End Sub

Public Sub XlnnConcrete(Optional ByVal control As IRibbonControl)
    Link.Press "concrete"
End Sub

Public Sub XlnnPenguins(Optional ByVal control As IRibbonControl)
    Link.Press "penguins"
End Sub

Public Sub XlnnDrinks(Optional ByVal control As IRibbonControl)
    Link.Press "drinks"
End Sub

Public Sub XlnnGlue(Optional ByVal control As IRibbonControl)
    Link.Press "glue"
End Sub

Public Sub XlnnAccounts(Optional ByVal control As IRibbonControl)
    Link.Press "accounts"
End Sub

Public Sub XlnnOrders(Optional ByVal control As IRibbonControl)
    Link.Press "orders"
End Sub

Public Sub XlnnBlank(Optional ByVal control As IRibbonControl)
    Link.Press "blank"
End Sub

Public Sub XlnnSelfTest(Optional ByVal control As IRibbonControl)
    Link.Press "self_test"
End Sub

Public Sub XlnnHelp(Optional ByVal control As IRibbonControl)
    Link.Press "help"
End Sub

#If Mac Then
' xlwings runs the macro of this name when Python exits, to show any failure and reset the status bar.
Public Sub CleanUp()
    Link.CleanUp
End Sub
#End If
