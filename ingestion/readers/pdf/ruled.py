"""Tables whose cells are drawn."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ingestion.readers.pdf.aligned import tabulate
from ingestion.readers.pdf.geometry import Box, Page, Rule, Word, clusters
from ingestion.readers.pdf.grid import Cell, Grid
from ingestion.readers.pdf.lines import Line, Phrase, level_with_each_other, lines_of
from ingestion.readers.pdf.mending import is_cut_figure
from ingestion.readers.pdf.rows import Placed, group_lines

# Distances are in points.
MEETING = 3.0
SAME_EDGE = 3.5
OPEN_SIDE = 12.0
# These are in ems.
NEXT_ROW = 1.8
BLANK_LINE = 0.7

MOST_COLUMNS = 0.6
MIN_FILLED_SHARE_IF_PLOTTED = 0.6
FRAMED_SHARE = 0.85
FRAMED_WORDS = 100
PANEL_WORDS = 20
MAX_RULES = 2000
MIN_FILLED_SHARE = 0.3
MAX_CRAMMED_SHARE = 0.25


@dataclass(slots=True)
class Lattice(Box):
    """Rules that meet each other, and the lines that they lie on."""

    across: list[Rule]
    down: list[Rule]
    xs: list[float]
    ys: list[float]


@dataclass(slots=True)
class Room:
    """A rectangle of a lattice with no rule inside it."""

    row: int
    column: int
    rows: int
    columns: int
    words: list[Word]


def find_ruled_tables(page: Page) -> tuple[list[Grid], list[Word]]:
    """The tables, and the words that are in none of them."""
    grids: list[Grid] = []
    words = page.words
    for lattice in sorted(find_lattices(page), key=lambda lattice: lattice.area):
        inside: list[Word] = []
        outside: list[Word] = []
        for word in words:
            (inside if lattice.holds(word) else outside).append(word)
        if len(inside) < 3 or any(lattice.covers(grid) for grid in grids):
            continue
        if not _runs_on(lattice, outside) and (grid := _read(lattice, inside, page)):
            grids.append(grid)
            words = outside
    return grids, words


def find_lattices(page: Page) -> Iterator[Lattice]:
    if not (1 < len(page.across) <= MAX_RULES and 0 < len(page.down) <= MAX_RULES):
        return
    y, left, right = np.array([(rule.at, rule.start, rule.end) for rule in page.across]).T[:, :, None]
    x, top, bottom = np.array([(rule.at, rule.start, rule.end) for rule in page.down]).T
    meets = (left - MEETING <= x) & (x <= right + MEETING) & (top - MEETING <= y) & (y <= bottom + MEETING)
    unseen = meets.any(axis=1)
    while unseen.any():
        rows = np.arange(len(unseen)) == unseen.argmax()
        while (reached := meets[:, (columns := meets[rows].any(axis=0))].any(axis=1)).sum() > rows.sum():
            rows = reached
        unseen &= ~rows
        across, down = [page.across[i] for i in np.flatnonzero(rows)], [page.down[i] for i in np.flatnonzero(columns)]
        across, down = _without_stray_shading(across, down), _without_stray_shading(down, across)
        xs, ys = _edges(down, across), _edges(across, down)
        if len(xs) > 2 and len(ys) > 1:
            yield Lattice(xs[0], ys[0], xs[-1], ys[-1], across, down, xs, ys)


def _without_stray_shading(rules: list[Rule], crossing: list[Rule]) -> list[Rule]:
    """Where a table has real rules, shading that stops short inside a cell parts nothing."""
    if sum(not rule.shading for rule in rules) < 3 or sum(not rule.shading for rule in crossing) < 3:
        return rules
    longest = max(rule.end - rule.start for rule in rules)
    return [rule for rule in rules if not rule.shading or rule.end - rule.start > longest / 2]


def _edges(rules: list[Rule], crossing: list[Rule]) -> list[float]:
    """Where the rules lie, and where the crossing ones end if the table has no border on that side."""
    edges = clusters((rule.at for rule in rules), SAME_EDGE)
    start, end = min(rule.start for rule in crossing), max(rule.end for rule in crossing)
    return [start] * (start < edges[0] - OPEN_SIDE) + edges + [end] * (end > edges[-1] + OPEN_SIDE)


def _runs_on(lattice: Lattice, outside: list[Word]) -> bool:
    """Whether this is only the shaded or boxed part of a table that carries on without rules."""
    rows = len(lattice.ys) - 1
    shaded = all(rule.shading for rule in lattice.down)
    if shaded and (rows == 1 or (rows < 3 and any(_is_beside(word, lattice) for word in outside))):
        return True
    if rows > (3 if shaded else 2):
        return False
    beside = [word for word in outside if lattice.left < word.x < lattice.right]
    if rows == 1 and _fill_the_columns([w for w in beside if 0 < w.y - lattice.bottom < 4 * w.height], lattice):
        return True
    for edge in (lattice.top, lattice.bottom):
        for line in lines_of(word for word in beside if abs(word.y - edge) < NEXT_ROW * word.height):
            if _fill_the_columns(line.words, lattice):
                return True
    return False


def _is_beside(word: Word, lattice: Lattice) -> bool:
    """Highlighted words are shaded too, but their sentence runs right up to the shading."""
    return lattice.top < word.y < lattice.bottom and word.shared_width(lattice) > -word.height / 2


def _fill_the_columns(words: list[Word], lattice: Lattice) -> bool:
    phrases = [phrase for line in lines_of(words) for phrase in line.phrases]
    homes = [
        (bisect(lattice.xs, phrase.left + MEETING), bisect(lattice.xs, phrase.right - MEETING)) for phrase in phrases
    ]
    return len({first for first, last in homes if first == last}) >= max(2, MOST_COLUMNS * (len(lattice.xs) - 1))


def _read(lattice: Lattice, words: list[Word], page: Page) -> Grid | None:
    rooms = _rooms(lattice, words)
    used = [room for room in rooms if room.words]
    if len(used) < 2 or _is_frame(used) or _lays_out_columns(used) or _is_chart(lattice, rooms, page):
        return None
    used = [part for room in used for part in _split_sideways(room, lattice)]
    if _is_crammed(used):
        return tabulate(_lines_within_rooms(used), page)
    used = [part for room in used for part in _split_downwards(room, lattice)]
    cells = _unstack(used, page.number)
    grid = Grid(
        lattice.left, lattice.top, lattice.right, lattice.bottom, cells, lattice.xs, page.number, True, page.ocr
    )
    grid.close_up()
    return grid if grid.column_count > 1 and any(len(row) > 1 for row in grid.by_row()) else None


def _walls(rules: list[Rule], edges: list[float], crossing: list[float]) -> list[list[bool]]:
    """For each edge, whether it is drawn along each stretch between two crossing edges."""
    middles = np.array([(a + b) / 2 for a, b in pairwise(crossing)])
    halfway = [(a + b) / 2 for a, b in pairwise(edges)]
    walls = np.zeros((len(edges), len(middles)), bool)
    for rule in rules:
        walls[bisect(halfway, rule.at)] |= (rule.start <= middles) & (middles <= rule.end)
    drawn: list[list[bool]] = walls.tolist()
    return drawn


def _rooms(lattice: Lattice, words: list[Word]) -> list[Room]:
    xs, ys = lattice.xs, lattice.ys
    height, width = len(ys) - 1, len(xs) - 1
    floors, sides = _walls(lattice.across, ys, xs), _walls(lattice.down, xs, ys)
    owner: dict[tuple[int, int], Room] = {}
    rooms = []
    for row in range(height):
        for column in range(width):
            if (row, column) in owner:
                continue
            right, bottom = column + 1, row + 1
            while right < width and not sides[right][row] and (row, right) not in owner:
                right += 1
            while bottom < height and not (
                any(floors[bottom][column:right]) or any(sides[x][bottom] for x in range(column + 1, right))
            ):
                bottom += 1
            rooms.append(Room(row, column, bottom - row, right - column, []))
            owner.update({(y, x): rooms[-1] for y in range(row, bottom) for x in range(column, right)})
    for word in words:
        owner[bisect(ys, word.y, 1, height) - 1, bisect(xs, word.x, 1, width) - 1].words.append(word)
    return rooms


def _is_frame(rooms: list[Room]) -> bool:
    """Whether the rules only decorate a page of prose."""
    counts = [len(room.words) for room in rooms]
    return max(counts) > max(FRAMED_WORDS, FRAMED_SHARE * sum(counts)) and len(rooms) < 5


def _lays_out_columns(rooms: list[Room]) -> bool:
    """Whether it is one row of long texts: panels side by side."""
    return len({room.row for room in rooms}) == 1 and all(len(room.words) > PANEL_WORDS for room in rooms)


def _is_chart(lattice: Lattice, rooms: list[Room], page: Page) -> bool:
    filled = sum(bool(room.words) for room in rooms) / len(rooms)
    plotted = any(lattice.covers(curve, MEETING) and curve.width > lattice.width / 4 for curve in page.curves)
    headed = all(room.words for room in rooms if room.row == 0 and room.column > 0)
    return filled < (MIN_FILLED_SHARE_IF_PLOTTED if plotted else 0 if headed else MIN_FILLED_SHARE)


def _split_sideways(room: Room, lattice: Lattice) -> list[Room]:
    """Part a wide room whose text keeps to the columns although their rules stop short of it."""
    if room.columns == 1 or len(room.words) == 1:
        return [room]
    *upper, lowest = lines_of(room.words) or [Line.of([])]
    homes = [bisect(lattice.xs, phrase.x) - 1 for phrase in lowest.phrases]
    if (
        room.row == 0
        and upper
        and homes == list(range(room.column, room.column + room.columns))
        and all(len(line.phrases) == 1 for line in upper)
    ):
        # One heading over the columns' own, with no rule between them.
        shared = [word for line in upper for word in line.words]
        return [Room(0, home, room.rows, 1, shared + it.words) for home, it in zip(homes, lowest.phrases, strict=True)]
    phrases = [phrase for line in (*upper, lowest) for phrase in line.phrases]
    cuts = [
        column
        for column in range(room.column + 1, room.column + room.columns)
        if not any(phrase.left + 1 < lattice.xs[column] < phrase.right - 1 for phrase in phrases)
    ]
    parts = [
        Room(room.row, start, room.rows, end - start, words)
        for start, end in pairwise([room.column, *cuts, room.column + room.columns])
        if (words := [word for word in room.words if lattice.xs[start] <= word.x < lattice.xs[end]])
    ]
    return parts if len(parts) > 1 and sum(len(part.words) for part in parts) == len(room.words) else [room]


def _split_downwards(room: Room, lattice: Lattice) -> list[Room]:
    """Part a tall room that has an entry of its own beside each of its rows."""
    if room.rows == 1 or len(room.words) == 1:
        return [room]
    rows = range(room.row, room.row + room.rows)
    parts = [
        Room(row, room.column, 1, room.columns, words)
        for row in rows
        if (words := [word for word in room.words if lattice.ys[row] <= word.y < lattice.ys[row + 1]])
    ]
    figures = all(Phrase.of(part.words).is_value for part in parts)
    labels = len(parts) == room.rows > 2 and not any(part.words[0].text[0].islower() for part in parts)
    whole = sum(len(part.words) for part in parts) == len(room.words)
    return parts if len(parts) > 1 and whole and (figures or labels) else [room]


def _is_crammed(rooms: list[Room]) -> bool:
    """Whether many figures stand side by side in one room, so that the rules do not show all the columns."""
    figures = crammed = 0
    for room in rooms:
        if len(room.words) == 1:
            figures += Phrase.of(room.words).is_figure
            continue
        for line in lines_of(room.words):
            count = sum(phrase.is_figure for phrase in line.phrases)
            figures += count
            crammed += count if count > 1 else 0
    return crammed > max(MAX_CRAMMED_SHARE * figures, 4)


def _lines_within_rooms(rooms: list[Room]) -> list[Line]:
    phrases = [phrase for room in rooms for line in lines_of(room.words) for phrase in line.phrases]
    return [Line.of(row) for row in level_with_each_other(phrases)]


def _unstack(rooms: list[Room], page: int) -> list[Cell]:
    """The rooms as cells, where a ruled row that stacks several rows of figures becomes those rows."""
    bands: dict[int, list[Room]] = {}
    for room in rooms:
        if room.rows == 1:
            bands.setdefault(room.row, []).append(room)
    stacks = {row: stack for row, band in bands.items() if (stack := _stacked_rows(band, row == 1 and len(bands) == 2))}
    starts = [0]
    for row in range(max(room.row + room.rows for room in rooms)):
        starts.append(starts[-1] + (len(stacks[row]) if row in stacks else 1))
    cells = []
    for room in rooms:
        start = starts[room.row]
        if room.rows > 1 or room.row not in stacks:
            rows = starts[room.row + room.rows] - start
            cells.append(Cell.of(room.words, page, start, room.column, rows, room.columns))
            continue
        for offset, members in enumerate(stacks[room.row]):
            if words := [word for word in room.words if id(word) in members]:
                cells.append(Cell.of(words, page, start + offset, room.column, 1, room.columns))
    return cells


def _stacked_rows(band: list[Room], whole_body: bool) -> list[set[int]]:
    """The identities of the words in each row that a band stacks; nothing if it is one row."""
    if len(band) < 2 or sum(len(room.words) > 1 for room in band) < 2:
        return []
    columns = [[Phrase.of(row) for row in level_with_each_other(room.words)] for room in band]
    if any(len(column) == 2 and is_cut_figure(column[0].text, column[1].text) for column in columns):
        return []
    values = [sum(phrase.is_value for phrase in column) for column in columns]
    stacking = [count for count, column in zip(values, columns, strict=True) if count > 1 and count > len(column) / 2]
    if len(columns[0]) < 2 and max(stacking, default=0) < 3:
        return []
    lines = [Line.of(row) for row in level_with_each_other(phrase for column in columns for phrase in column)]
    place = {id(phrase): number for number, column in enumerate(columns) for phrase in column}
    placed = [{place[id(phrase)]: phrase for phrase in line.phrases} for line in lines]
    is_one_row = any(2 * len(column) > len(lines) and _is_one_sentence(column) for column in columns)
    if stacking and (len(columns[0]) >= max(stacking) or max(stacking) > 2):
        rows = group_lines(lines, placed, [])
    elif not whole_body or is_one_row or len(rows := group_lines(lines, placed, [])) < 3:
        rows = _parted_by_blank_lines(lines, placed) if band[0].row and not band[0].column else []
    return [{id(word) for index in row for word in lines[index].words} for row in rows] if len(rows) > 1 else []


def _is_one_sentence(lines: list[Phrase]) -> bool:
    """Whether a cell's lines run on from a capital to a single full stop."""
    return (
        len(lines) > 1
        and lines[0].text[0].isupper()
        and lines[-1].text.endswith(".")
        and all(below.text[0].islower() and not above.text.endswith(".") for above, below in pairwise(lines))
    )


def _parted_by_blank_lines(lines: list[Line], placed: list[Placed]) -> list[list[int]]:
    """A row starts where, after a gap right across, every column starts again."""
    width = max(map(len, placed))
    rows = [[0]]
    for index, (above, line) in enumerate(pairwise(lines), 1):
        afresh = len(placed[index]) == width > 1 and not any(it.text[0].islower() for it in line.phrases)
        if line.top - above.bottom > BLANK_LINE * line.size and 0 in placed[index] and afresh:
            rows.append([])
        rows[-1].append(index)
    return rows
