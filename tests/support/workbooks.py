"""Writes rows, and perhaps one value at a `far` row and column, with other people's libraries."""

from datetime import datetime

import openpyxl
import xlwt
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import Table, TableCell, TableRow
from odf.text import P
from pyxlsbwriter import XlsbWriter


def write_xlsx(path, rows, far=None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    if far:
        book.active.cell(*far, 1)
    book.save(path)


def write_xls(path, rows, far=None):
    book = xlwt.Workbook()
    sheet, dated = book.add_sheet("Sheet1"), xlwt.easyxf(num_format_str="DD/MM/YYYY hh:mm")
    for down, row in enumerate(rows):
        for across, value in enumerate(row):
            sheet.write(down, across, value, *[dated] * isinstance(value, datetime))
    if far:
        sheet.write(far[0] - 1, far[1] - 1, 1)
    book.save(path)


def write_xlsb(path, rows, far=None):
    if far:
        blank = [None] * far[1]
        rows = [row + blank[len(row) :] for row in rows]
        rows += [blank] * (far[0] - len(rows) - 1) + [[*blank[1:], 1]]
    with XlsbWriter(str(path)) as book:
        book.add_sheet("Sheet1")
        book.write_sheet(rows)


def write_ods(path, rows, far=None):
    def cell(value):
        if isinstance(value, datetime):
            return TableCell(valuetype="date", datevalue=value.isoformat())
        if not isinstance(value, str):
            return TableCell(valuetype="float", value=value)
        worded = TableCell(valuetype="string")
        worded.addElement(P(text=value))
        return worded

    def add(cells, times=1):
        row = TableRow(numberrowsrepeated=times)
        for each in cells:
            row.addElement(each)
        table.addElement(row)

    book, table = OpenDocumentSpreadsheet(), Table(name="Sheet1")
    for row in rows:
        # LibreOffice pads a formatted sheet with blanks, out to its last column and row.
        add([*map(cell, row), TableCell(numbercolumnsrepeated=16_384 - len(row))])
    if far:
        add([TableCell()], far[0] - len(rows) - 1)
        add([TableCell(numbercolumnsrepeated=far[1] - 1), cell(1)])
    else:
        add([TableCell(numbercolumnsrepeated=16_384)], 1_048_576 - len(rows))
    book.spreadsheet.addElement(table)
    book.save(str(path))


WRITERS = {"xlsx": write_xlsx, "xls": write_xls, "xlsb": write_xlsb, "ods": write_ods}
