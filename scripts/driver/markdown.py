"""Prints a Markdown table row by row, since a row can take minutes."""


def text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.3f}".rstrip("0").rstrip(".")
    if isinstance(value, int):
        return f"{value:,}"
    return "" if value is None else str(value)


class Table:
    def __init__(self, *columns: str) -> None:
        self.width = len(columns)
        print()
        self.row(*columns)
        self.row(*["---"] * self.width)

    def row(self, *cells: object) -> None:
        print("|", " | ".join([*map(text, cells), *[""] * (self.width - len(cells))]), "|", flush=True)

    def failed(self, name: str) -> None:
        self.row(name, "**failed**")
