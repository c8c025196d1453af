"""Whatever the bytes, the result is a table or a SymlsqError, and the fast way changes nothing."""

from fractions import Fraction
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from symlsq.errors import SymlsqError
from symlsq.tables import files
from symlsq.tables.matching import match_columns
from symlsq.tables.notation import Notation

AWKWARD = [
    *["x", "y", "s", "(m)", "Total", "Mean", "NA", "", " ", "nan", "inf", "#", "# a", "//", '"'],
    *["1", "0", "-2.5", "1,5", "1.234", "1,234", "1e5", "1e999", "1e-999", "1D3", "−1", "1/2"],
    *["1/0", "1+2j", ",j", "1.2.3j", "2024-01-31", "1/2/03", "Jan 2024", "12:30", "1:02.5", "0x1"],
    *["0001-01-01 00:00+05", "9999-12-31 24:00", "\x00", "é", "nan(1)", "+1", "1.", "-----", "٣"],
]
cells = st.sampled_from(AWKWARD) | st.text("0123456789.,-+eEj/: ", max_size=8)
separators = st.sampled_from([",", ";", "\t", " ", "  ", "|", ", "])
options = st.fixed_dictionaries(
    {},
    optional={
        "decimal": st.sampled_from(".,"),
        "header": st.integers(0, 3),
        "date_order": st.sampled_from(["dmy", "ymd"]),
        "origin": cells,
    },
)


def outcome(data, **options):
    """Everything that can be learned from a file, with messages in place of what cannot."""
    settings = (options.get(name) for name in ("decimal", "date_order", "origin"))
    try:
        table = files.table_in_bytes(data, Notation(*settings), options)
    except SymlsqError as error:
        return str(error)
    found = {"places": [table.place(row) for row in range(table.rows)]}
    for name in table.names:
        try:
            column = table.complete([name])[0].column(name)
            exact = column.real.exact()
            assert [float(value) for value in exact] == column.values.real.tolist()
            assert np.isfinite(column.values).all()
            found[name] = (exact, column.last_place().tolist(), table.labels(name))
            match_columns(table, [["y"], ["a", "x"]])
        except SymlsqError as error:
            found[name, "error"] = str(error)
    return found, table.notes


@given(st.binary(max_size=100) | st.text(max_size=100).map(str.encode))
def test_any_bytes(data):
    assert outcome(data)


@given(st.lists(st.lists(cells, max_size=4), max_size=7), separators, options)
def test_any_cells(rows, separator, options):
    assert outcome("\n".join(map(separator.join, rows)).encode(), **options)


decimals = st.decimals(-(10**6), 10**6, places=2) | st.integers(-999, 999)


@given(st.lists(st.tuples(decimals, decimals), min_size=1, max_size=4), separators, st.booleans())
def test_what_is_written_is_read(rows, separator, comma):
    text = "\n".join(separator.join(map(str, row)) for row in [("x", "y"), *rows])
    found, _ = outcome(
        (text.replace(".", ",") if comma and "," not in separator else text).encode()
    )
    assert found["x"][0] == [Fraction(x) for x, _ in rows]
    assert found["y"][0] == [Fraction(y) for _, y in rows]


def long_file(separator, mark, odd_row, at):
    rows = [[f"{n}{mark}5", f"{n % 7}", f"p{n}"] for n in range(320)]
    rows.insert(at, odd_row)
    return "\n".join(map(separator.join, [["x", "y", "name"], *rows])).encode()


@given(
    separators,
    st.sampled_from(".,"),
    st.tuples(cells, cells, cells),
    st.sampled_from([0, 310, 320]),
)
@example(",", ".", ("", "Total", "x"), 0)
@example(";", ",", ("x", ",", "x"), 310)
@example("|", ",", ("1", "38,", "x"), 310)
def test_bulk_reading_changes_nothing(separator, mark, odd_row, at):
    data = long_file(separator, mark, odd_row, at)
    with patch.object(files, "BULK_SIZE", 0):
        in_bulk = outcome(data)
    assert in_bulk == outcome(data)


@pytest.mark.parametrize(("separator", "mark"), [(",", "."), (";", ","), (" ", "."), (", ", ".")])
def test_regular_files_are_read_in_bulk(separator, mark):
    data = long_file(separator, mark, ["NA", "1", "q"], 310)
    with patch.object(files, "BULK_SIZE", 0), patch.object(files, "_cell_by_cell") as slowly:
        found, _ = outcome(data)
    slowly.assert_not_called()
    assert found["x"][0] == [n + Fraction(1, 2) for n in range(320)]


def file_of_numbers(separator, odd_row, at):
    rows = [[f"{n}.5", f"{n % 7}"] for n in range(320)]
    rows.insert(at, odd_row)
    return "\n".join(map(separator.join, [["x", "y"], *rows])).encode()


numerals = st.sampled_from(["1", "0e0", "-.5", "1E+05", "0.1234567890123456789", "1e-400", "9e9"])


@given(separators, st.tuples(cells | numerals, numerals), st.sampled_from([0, 310, 320]))
@example(",", ("1e-400", "1"), 310)
@example(",", ("0." + "0" * 400 + "1", "1"), 310)
@example(",", ("1." + "0123" * 6000, "1"), 310)
@example(",", ("51200", "955"), 320)  # the sums of the columns
def test_reading_numbers_directly_changes_nothing(separator, odd_row, at):
    data = file_of_numbers(separator, odd_row, at)
    with patch.object(files, "BULK_SIZE", 0):
        in_bulk = outcome(data)
    assert in_bulk == outcome(data)


def test_plain_numbers_are_not_kept_as_text():
    data = file_of_numbers(",", ["0.1", "2"], 310)
    with patch.object(files, "BULK_SIZE", 0), patch("symlsq.tables.bulk.cells_in_bulk") as as_text:
        x = files.table_in_bytes(data, Notation(), {}).column("x")
    as_text.assert_not_called()
    assert x.values[309:312].tolist() == [309.5, 0.1, 310.5]
    assert x.exact(slice(310, 311)) == [Fraction(1, 10)]
