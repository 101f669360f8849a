"""Draws docs/failing-run.svg from what the installed pansa prints. Run it from the repository's root."""

import html
import os
import re
import subprocess
from pathlib import Path

ARGUMENTS = "check problems/boj-2342/solutions/greedy.rs --test secret/4-max-*"
COLUMNS, CELL_WIDTH, LINE_HEIGHT, MARGIN = 100, 8.4, 18, 14
BACKGROUND, PLAIN, DIM = "#15181e", "#d8dee9", "#8a93a3"
COLOURS = {"31": "#ff7b72", "32": "#7ee787", "33": "#e3b341", "35": "#d2a8ff", "36": "#79c0ff"}


def spans(line: str) -> list[tuple[set[str], str]]:
    """Each stretch of text, with the ANSI codes in force on it."""
    codes: set[str] = set()
    found = []
    for code, text in re.findall(r"\x1b\[(\d+)m|([^\x1b]+)", line):
        if text:
            found.append((codes, text))
        else:
            codes = set() if code == "0" else codes | {code}
    return found


def draw(line: str, row: int) -> str:
    shapes, column, top = [], 0, MARGIN + row * LINE_HEIGHT
    for codes, text in spans(line):
        colour = next((COLOURS[code] for code in codes if code in COLOURS), DIM if "2" in codes else PLAIN)
        left, width = MARGIN + column * CELL_WIDTH, len(text) * CELL_WIDTH
        if "7" in codes:
            shapes.append(f'<rect x="{left:.1f}" y="{top}" width="{width:.1f}" height="{LINE_HEIGHT}" fill="{colour}"/>')
            colour = BACKGROUND
        weight = ' font-weight="bold"' if "1" in codes else ""
        # Word by word, since viewers differ on keeping spaces.
        for word in re.finditer(r"\S+", text):
            start, length = left + word.start() * CELL_WIDTH, len(word[0]) * CELL_WIDTH
            place = f'x="{start:.1f}" y="{top + 14}" textLength="{length:.1f}"'
            shapes.append(f'<text {place} fill="{colour}"{weight}>{html.escape(word[0])}</text>')
        column += len(text)
    return "".join(shapes)


def main() -> None:
    command = ["pansa", *ARGUMENTS.split(), "--color", "always"]
    environment = {**os.environ, "COLUMNS": str(COLUMNS)}
    run = subprocess.run(command, stdout=subprocess.PIPE, text=True, env=environment, check=False)
    if run.returncode != 1:
        raise SystemExit(f"expected a wrong answer, but the exit code is {run.returncode}")
    lines = [f"$ pansa {ARGUMENTS}", *run.stdout.splitlines()]
    size = f'width="{COLUMNS * CELL_WIDTH + 2 * MARGIN:.0f}" height="{len(lines) * LINE_HEIGHT + 2 * MARGIN}"'
    font = 'font-family="Menlo, Consolas, DejaVu Sans Mono, monospace" font-size="14"'
    picture = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font}>',
        f'<rect {size} rx="8" fill="{BACKGROUND}"/>',
        *(draw(line, row) for row, line in enumerate(lines)),
        "</svg>\n",
    ]
    Path("docs/failing-run.svg").write_text("\n".join(picture), encoding="utf-8")


if __name__ == "__main__":
    main()
