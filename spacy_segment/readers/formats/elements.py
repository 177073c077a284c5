from ..document import CELL_SEPARATOR

__all__ = ["CELL_SEPARATOR"]
