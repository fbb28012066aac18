"""Invented office files that have everything which a person sees and bare text loses."""

import io
from datetime import date

import docx
import openpyxl
import pptx
from docx.enum.style import WD_STYLE_TYPE
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.comments import Comment
from openpyxl.styles import Font, PatternFill
from pptx.util import Cm

NAMESPACES = f'{nsdecls("w", "r", "m", "w14")} xmlns:v="urn:schemas-microsoft-com:vml"'


def saved(file):
    stream = io.BytesIO()
    file.save(stream)
    return stream.getvalue()


def element(markup):
    return parse_xml(markup.replace(">", f" {NAMESPACES}>", 1))


def word_with(*xml, file=None):
    file = file or docx.Document()
    for markup in xml:
        file.element.body.sectPr.addprevious(element(markup))
    return file


def run(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def field(instruction, result="", form=""):
    def mark(kind, inside=""):
        return f'<w:r><w:fldChar w:fldCharType="{kind}">{inside}</w:fldChar></w:r>'

    begin = mark("begin", form and f'<w:ffData><w:name w:val="f"/><w:enabled/>{form}</w:ffData>')
    code = f'<w:r><w:instrText xml:space="preserve"> {instruction} </w:instrText></w:r>'
    return begin + code + mark("separate") + result + mark("end")


def check_box(is_on):
    return field(
        "FORMCHECKBOX", form=f'<w:checkBox><w:sizeAuto/><w:default w:val="0"/>{"<w:checked/>" * is_on}</w:checkBox>'
    )


def numbered(text, depth):
    return f'<w:p><w:pPr><w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="90"/></w:numPr></w:pPr>{run(text)}</w:p>'


def add_clause_numbers(file):
    levels = "".join(
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="1"/><w:numFmt w:val="{style}"/><w:lvlText w:val="{text}"/></w:lvl>'
        for depth, (style, text) in enumerate((("decimal", "%1."), ("decimal", "%1.%2"), ("lowerLetter", "(%3)")))
    )
    root = file.part.numbering_part.element
    root.insert(0, element(f'<w:abstractNum w:abstractNumId="90">{levels}</w:abstractNum>'))
    root.append(element('<w:num w:numId="90"><w:abstractNumId w:val="90"/></w:num>'))


def fill(table, rows):
    for row, cells in zip(table.rows, rows, strict=True):
        for cell, text in zip(row.cells, cells, strict=True):
            cell.text = text


def rich_word():
    file = docx.Document()
    file.styles.add_style("Withdrawn", WD_STYLE_TYPE.CHARACTER).font.strike = True
    add_clause_numbers(file)
    file.add_heading("Relocation", 1)
    link = file.part.relate_to("https://hr.example/move", RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
    choices = '<w:ddList><w:result w:val="1"/><w:listEntry w:val="30 days"/><w:listEntry w:val="90 days"/></w:ddList>'
    styled = run("£400 ", '<w:rStyle w:val="Withdrawn"/>')
    mail = field('HYPERLINK "mailto:moves@hr.example"', run("Ines"))
    word_with(
        f"<w:p>{run('The grant is ')}{styled}{run('£500 ', '<w:dstrike/>')}"
        f"{run('£650.')}{run(' £1', '<w:vanish/>')}</w:p>",
        f'<w:p>{run("Apply on ")}<w:hyperlink r:id="{link}">{run("the portal")}</w:hyperlink>'
        f"{run(' or ask ')}{mail}{run('.')}</w:p>",
        f"<w:p>{run('Claims close after ')}{field('FORMDROPDOWN', form=choices)}{run('.')}</w:p>",
        f"<w:p>{check_box(True)}{run(' Van hire')}</w:p>",
        f"<w:p>{check_box(False)}{run(' Storage')}</w:p>",
        numbered("Repayment", 0),
        numbered("Staff who leave within a year repay the grant.", 1),
        numbered("Nothing is repaid in these cases:", 1),
        numbered("redundancy;", 2),
        numbered("ill health.", 2),
        file=file,
    )
    table = file.add_table(4, 3)
    fill(table, [["Zone", "Town", "Pets"], ["North", "Oban", ""], ["", "Wick", ""], ["South", "Rye", ""]])
    table.cell(1, 0).merge(table.cell(2, 0))
    for row, code in enumerate(("F0FC", "F0FB", "F0FC"), 1):
        table.cell(row, 2).paragraphs[0]._p.append(element(f'<w:r><w:sym w:font="Wingdings" w:char="{code}"/></w:r>'))
    file.add_comment(file.add_paragraph().add_run("Agents’ fees are not paid."), "Could we pay these?", "Reviewer")
    look = 'type="#_x0000_t136" style="position:absolute;width:400pt;height:100pt;rotation:315" fillcolor="silver"'
    watermark = f'<v:shape id="PowerPlusWaterMarkObject1" {look}><v:textpath on="t" string="DRAFT"/></v:shape>'
    file.sections[0].header.paragraphs[0]._p.append(element(f"<w:r><w:pict>{watermark}</w:pict></w:r>"))
    return saved(file)


def rich_workbook():
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Hotels"
    sheet.append(["Hotel", "Night", "Week", "From", "Pets", "Booking"])
    for row, (name, night) in enumerate((("Quay", 90), ("Mill", 70), ("Old Quay", 60), ("Moor", 50), ("Tarn", 80)), 2):
        sheet.append([name, night, f"=ROUND(B{row}*7*(1-10%),0)", date(2030, 4, row), "ü", "Desk"])
        sheet[f"D{row}"].number_format, sheet[f"E{row}"].font = "dd/mm/yy", Font(name="Wingdings")
    sheet["E3"] = "û"
    sheet["F2"].hyperlink = "https://quay.example/book"
    sheet["F3"] = CellRichText(TextBlock(InlineFont(strike=True), "Phone "), "Email")
    sheet["B6"].comment = Comment("Ines:\nBreakfast is extra.", "Ines")
    sheet.row_dimensions[4].hidden = True
    sheet["A5"].font = Font(strike=True)
    sheet["A9"], sheet["B10"], sheet["B11"] = "Key", "Preferred", "Last resort"
    for cells, colour in (("A2 A10", "99CC00"), ("A3 A11", "FF9900")):
        for cell in cells.split():
            sheet[cell].fill = PatternFill("solid", fgColor=colour)
    return saved(book)


def rich_slides():
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text = "Parties"
    paragraph = slide.shapes.add_textbox(Cm(2), Cm(5), Cm(20), Cm(2)).text_frame.paragraphs[0]
    runs = [paragraph.add_run() for _ in range(5)]
    for part, text in zip(runs, ("The cap is ", "£10 ", "£15, through ", "the shop", "."), strict=True):
        part.text = text
    runs[1].font._element.set("strike", "sngStrike")
    runs[3].hyperlink.address = "https://shop.example/party"
    return saved(deck)
