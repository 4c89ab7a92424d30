<?xml version="1.0" encoding="UTF-8"?>
<customUI xmlns="http://schemas.microsoft.com/office/2006/01/customui" onLoad="XlnnLoad">
  <ribbon>
    <tabs>
      <tab id="xlnn" label="xlnn">
        <group id="xlnnNetwork" label="Network">
          <button id="xlnnTrain" label="Train" size="large" imageMso="MacroPlay" onAction="XlnnTrain"
                  screentip="Train a network"
                  supertip="Click in a table, or select its columns, first. The network and its report go on new sheets."/>
          <splitButton id="xlnnPredictSplit" size="large">
            <button id="xlnnPredict" label="Predict" imageMso="FunctionWizard" onAction="XlnnPredict"
                    screentip="Predict the selected rows"
                    supertip="Fills formulas into empty cells beside the selected rows. One selected cell means its whole table."/>
            <menu id="xlnnPredictMenu">
              <button id="xlnnPredictValues" label="Predict as values" imageMso="PasteValues" onAction="XlnnPredictValues"
                      screentip="Predict as values"
                      supertip="Writes plain values, which work in any Excel and do not change with the inputs."/>
            </menu>
          </splitButton>
          <button id="xlnnBest" label="Best settings" size="large" imageMso="WhatIfAnalysisMenu" onAction="XlnnBest"
                  screentip="Find the best settings"
                  supertip="Asks for your goals and limits. A new sheet gets the best settings, a map, and the runs to make next."/>
        </group>
        <group id="xlnnFiles" label="Files">
          <button id="xlnnExport" label="Export" size="large" imageMso="FileSaveAs" onAction="XlnnExport"
                  screentip="Export a network"
                  supertip="Saves a network of this workbook as a file of its own, without your data."/>
          <button id="xlnnImport" label="Import" size="large" imageMso="FileOpen" onAction="XlnnImport"
                  screentip="Import a network"
                  supertip="Stores a network in this workbook and defines NNPREDICT. It can come from a file, or be pasted or spilled by NNTRAIN on this sheet."/>
        </group>
        <group id="xlnnSupport" label="Getting started">
          <splitButton id="xlnnExampleSplit" size="large">
            <button id="xlnnExample" label="Example" imageMso="TableInsertExcel" onAction="XlnnConcrete"
                    screentip="Open an example"
                    supertip="Opens a copy of the concrete example, with instructions. The arrow has more."/>
            <menu id="xlnnExampleMenu">
              <button id="xlnnConcrete" label="Concrete strength" imageMso="TableInsertExcel" onAction="XlnnConcrete"
                      screentip="Concrete strength" supertip="Predict a number from eight others."/>
              <button id="xlnnPenguins" label="Penguin species" imageMso="TableInsertExcel" onAction="XlnnPenguins"
                      screentip="Penguin species" supertip="Predict a class, from a table with categories and blanks."/>
              <button id="xlnnDrinks" label="Drinks sales forecast" imageMso="TableInsertExcel" onAction="XlnnDrinks"
                      screentip="Drinks sales forecast" supertip="Forecast the next months from a date alone."/>
              <button id="xlnnGlue" label="Glue experiment" imageMso="TableInsertExcel" onAction="XlnnGlue"
                      screentip="Glue experiment" supertip="Find the best settings of a small experiment, and its next runs."/>
              <button id="xlnnAccounts" label="Customer accounts" imageMso="TableInsertExcel" onAction="XlnnAccounts"
                      screentip="Customer accounts" supertip="Score who may leave, and decide whom to call."/>
              <button id="xlnnOrders" label="Order log" imageMso="TableInsertExcel" onAction="XlnnOrders"
                      screentip="Order log" supertip="Add up single orders by month, and forecast the totals."/>
              <button id="xlnnBlank" label="Blank workbook" imageMso="FileNew" onAction="XlnnBlank"
                      screentip="Blank workbook" supertip="Instructions, and an empty table for your own data."/>
            </menu>
          </splitButton>
          <button id="xlnnSelfTest" label="Self-test" size="large" imageMso="AcceptInvitation" onAction="XlnnSelfTest"
                  screentip="Test xlnn in this Excel"
                  supertip="In a new workbook: trains, recalculates, compares every formula with Python, and lists what passed."/>
          <button id="xlnnHelp" label="Help" size="large" imageMso="Help" onAction="XlnnHelp"
                  screentip="Help"
                  supertip="The steps, the formulas, and why a worksheet function last gave an error."/>
        </group>
      </tab>
    </tabs>
  </ribbon>
</customUI>
