"""Blocks in the terminal. Rich sees only `Text` objects, so it reads no markup in them."""

from collections.abc import Sequence

from rich.console import Console
from rich.text import Text as Styled

from symlsq.document.blocks import (
    Block,
    Bullets,
    Code,
    Emphasis,
    Folded,
    Heading,
    Link,
    Listing,
    Math,
    Maths,
    Note,
    Prose,
    Question,
    Strong,
    Table,
    Text,
    spans_of,
)
from symlsq.document.figures import Figure
from symlsq.document.formulas import maths_latex
from symlsq.document.layout import (
    NOTE_TITLES,
    SHORT_SPAN,
    alignments,
    cells,
    folds,
    lettered,
    unstyled,
    visible,
)
from symlsq.document.progress import progress
from symlsq.document.terminal_lines import hanging, table_lines, wrap
from symlsq.document.text import inert, one_line

_PROSE_WIDTH = 100  # longer lines are tiring to read
# Stands for a space while lines are wrapped: Rich breaks even at U+00A0. No inert text holds it.
_TIE = "\ud800"
_NOTE_COLOURS = {"info": "blue", "success": "green", "warning": "yellow", "error": "red"}


def show(blocks: Sequence[Block], stderr: bool = False) -> None:
    """Print the blocks, in colour if the stream is a terminal and NO_COLOR is not set."""
    console = Console(stderr=stderr, force_jupyter=False)
    if lines := _lines(blocks, console.width):
        console.print(Styled("\n").join(lines), soft_wrap=True)


def to_text(blocks: Sequence[Block], width: int = 80) -> str:
    """What `show` prints at this width, without colour and without the last line end."""
    return "\n".join(line.plain for line in _lines(blocks, width))


@progress("Laying out")
def _lines(blocks: Sequence[Block], width: int) -> list[Styled]:
    lines = []
    for block in visible(blocks):
        lines += [Styled(), *_block(block, max(width, 12))]
    for line in lines:
        line.plain = line.plain.replace(_TIE, " ")
        line.rstrip()
    return lines[1:]


def _block(block: Block, width: int) -> list[Styled]:
    measure = min(width, _PROSE_WIDTH)
    match block:
        case Heading(text, level):
            lines = wrap(_styled(text, "bold" if level > 2 else "bold cyan"), measure)
            rule = {1: "═", 2: "─"}.get(level, "") * max(line.cell_len for line in lines)
            return [*lines, Styled(rule, "cyan")] if rule else lines
        case Prose():
            return wrap(_styled(block.spans), measure)
        case Maths():
            return _maths(block, width, measure)
        case Table():
            return _table(block, width, measure)
        case Note(kind, text):
            title = Styled(f"{NOTE_TITLES[kind]}: ", f"bold {_NOTE_COLOURS[kind]}")
            return wrap(Styled.assemble(title, _styled(text)), measure)
        case Listing():
            return _listing(block)
        case Bullets(items, numbered):
            marks = [f"{n}." if numbered else "•" for n in range(1, len(items) + 1)]
            return _items(list(zip(marks, items, strict=True)), measure)
        case Folded(title, blocks):
            body = hanging(Styled("│ ", "dim"), _lines(blocks, width - 2), repeat=True)
            return [*wrap(_styled(title, "bold"), measure), *body]
        case Question():
            return _question(block, width, measure)
        case Figure():
            from symlsq.document.terminal_plot import figure_lines

            caption = wrap(_styled(block.caption, "italic"), measure) if block.caption else []
            return figure_lines(block, measure) + caption
    raise TypeError(f"not a block: {block!r}")


def _styled(text: Text, style: str = "") -> Styled:
    line = Styled()
    for span in spans_of(text):
        line.append(_span(span))
    line.stylize_before(style)
    return line


def _span(span: object) -> Styled:
    match span:
        case str():
            return Styled(one_line(span))
        case Math() | Code():
            words = unstyled(span)
            tied = words.replace(" ", _TIE) if len(words) <= SHORT_SPAN else words
            return Styled(tied, "cyan" if isinstance(span, Code) else "")
        case Strong(text):
            return _styled(text, "bold")
        case Emphasis(text):
            return _styled(text, "italic")
        case Link(text, address):
            label = _styled(text, "underline")
            return label if label.plain == address else label + f" ({one_line(address)})"
    raise TypeError(f"not a span: {span!r}")


def _maths(maths: Maths, width: int, measure: int) -> list[Styled]:
    from symlsq.document.terminal_maths import typeset

    indent = 4 if width >= 60 else 1
    formula = typeset(maths_latex(maths), width - indent)
    lines = [Styled(" " * indent + inert(line)) for line in formula]
    if not maths.label:
        return lines
    label = _styled(maths.label, "dim")
    if max(line.cell_len for line in lines) + 2 + label.cell_len > measure:
        return lines + [
            Styled(" " * (measure - part.cell_len)) + part for part in wrap(label, measure)
        ]
    middle = lines[(len(lines) - 1) // 2]
    middle.append(" " * (measure - middle.cell_len - label.cell_len)).append(label)
    return lines


def _table(table: Table, width: int, measure: int) -> list[Styled]:
    caption = wrap(_styled(table.caption, "italic"), measure) if table.caption else []
    header = [_styled(cell, "bold") for cell in table.header]
    rows = [
        [one_line(c) if isinstance(c, str) else _styled(c) for c in row] for row in cells(table)
    ]
    return caption + table_lines(header, rows, alignments(table), width)


def _listing(listing: Listing) -> list[Styled]:
    """Long lines are left to the terminal, so that a copied command still runs."""
    code = inert(listing.code).expandtabs(4).strip("\n")
    if listing.language == "python":
        from rich.syntax import Syntax

        styled = Syntax(code, "python", theme="ansi_dark").highlight(code)
    else:
        styled = Styled(code)
    return hanging(Styled("  "), list(styled.split("\n")))


def _items(items: Sequence[tuple[str, Text]], width: int) -> list[Styled]:
    return [
        line
        for mark, text in items
        for line in hanging(Styled(f"  {mark} "), wrap(_styled(text), width - len(mark) - 3))
    ]


def _question(question: Question, width: int, measure: int) -> list[Styled]:
    lines = wrap(_styled(question.title, "bold magenta"), measure) + _lines(question.prompt, width)
    for part in _items(lettered(question.choices), measure), _lines(folds(question), width):
        lines += [Styled(), *part] if part else []
    return lines
