"""Small changes to a function's syntax tree, of the kinds that people make by accident.

Mutation tools such as mutmut rewrite files and run a test suite on each. Here the code is a
notebook cell and each mutant is also run against the original, so the trees are edited directly.
"""

import ast
import copy
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

OPERATORS: dict[type, list[type]] = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.FloorDiv: [ast.Mod, ast.Mult],
    ast.Mod: [ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
    ast.LShift: [ast.RShift],
    ast.RShift: [ast.LShift],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd, ast.BitXor],
    ast.BitXor: [ast.BitOr, ast.BitAnd],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE, ast.Eq],
    ast.Eq: [ast.NotEq, ast.GtE, ast.LtE],
    ast.NotEq: [ast.Eq, ast.Gt, ast.Lt],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
    ast.Is: [ast.IsNot],
    ast.IsNot: [ast.Is],
}
_PAIRS = [("min", "max"), ("any", "all"), ("real", "imag"), ("sin", "cos"), ("zeros", "ones")]
OPPOSITES = {a: b for pair in _PAIRS for a, b in (pair, pair[::-1])}
ORDERED = (ast.Sub, ast.Div, ast.FloorDiv, ast.Mod, ast.Pow, ast.MatMult, ast.LShift, ast.RShift)


@dataclass(frozen=True)
class Mutant:
    """A cell with one change."""

    tree: ast.Module
    change: str


class Endless(BaseException):
    """A mutant ran out of time. Not an `Exception`, so that nothing on the way swallows it."""


class Clock:
    """Stops endless loops. `guarded` makes a tree call it on each pass of each loop."""

    def __init__(self) -> None:
        self._ticks, self._deadline = 0, float("inf")

    def allow(self, seconds: float) -> None:
        """Allow this much more processor time, which a busy machine does not use up."""
        self._deadline = time.process_time() + seconds

    def __call__(self) -> bool:
        self._ticks += 1
        if self._ticks % 16 == 0 and time.process_time() > self._deadline:
            raise Endless
        return True


def guarded(tree: ast.Module) -> ast.Module:
    """Return a copy that calls `_clock()` in every loop and function."""
    tree = copy.deepcopy(tree)
    for node in list(ast.walk(tree)):
        tick = ast.Call(ast.Name("_clock", ast.Load()), [], [])
        if isinstance(node, ast.While | ast.For | ast.FunctionDef):
            node.body.insert(0, ast.Expr(tick))
        elif isinstance(node, ast.comprehension):
            node.ifs.insert(0, tick)
    return tree


def mutants(source: str, lines: range) -> Iterator[Mutant]:
    """Yield each different cell that one change to these lines gives."""
    tree = ast.parse(source)
    seen = {ast.dump(tree)}
    # An error's wording is not part of what an exercise asks for.
    raises = [node for node in ast.walk(tree) if isinstance(node, ast.Raise) and node.exc]
    wording = {part for node in raises for part in ast.walk(node) if part is not node}
    for node in list(ast.walk(tree)):
        if getattr(node, "lineno", 0) not in lines or node in wording:
            continue
        for other in _replacements(node):
            # deepcopy takes whatever its memo holds for an object as that object's copy.
            changed = copy.deepcopy(tree, {id(node): other})
            if (text := ast.dump(changed)) not in seen:
                seen.add(text)
                yield Mutant(changed, f"line {node.lineno}: {_brief(node)} -> {_brief(other)}")


def _brief(node: ast.AST) -> str:
    return " ".join(ast.unparse(ast.fix_missing_locations(node)).split())[:90]


def _replacements(node: Any) -> Iterator[Any]:
    def but(**fields: Any) -> Any:
        other = copy.copy(node)
        vars(other).update(fields)
        return other

    if isinstance(node, ast.BinOp | ast.BoolOp | ast.AugAssign):
        yield from (but(op=op()) for op in OPERATORS.get(type(node.op), []))
    match node:
        case ast.BinOp(left, op, right):
            yield from (left, right)
            if isinstance(op, ORDERED):
                yield but(left=right, right=left)
        case ast.BoolOp(_, values):
            yield from values
        case ast.Compare(_, ops):
            for i, old in enumerate(ops):
                yield from (but(ops=[*ops[:i], op(), *ops[i + 1 :]]) for op in OPERATORS[type(old)])
        case ast.UnaryOp(_, operand):
            yield operand
        case ast.Constant(bool(value)):
            yield but(value=not value)
        case ast.Constant(int(value)):
            yield from (but(value=value + 1), but(value=value - 1))
        case ast.Constant(float() | complex() as value):
            yield from (but(value=value * 10 or 1.0), but(value=value / 10), but(value=-value))
        case ast.Name(name, ast.Load()) if name in OPPOSITES:
            yield but(id=OPPOSITES[name])
        case ast.Attribute(value, name) if name in ("T", *OPPOSITES):
            yield value
            if name in OPPOSITES:
                yield but(attr=OPPOSITES[name])
        case ast.Call(function, arguments, keywords):
            if len(arguments) == 1 and not isinstance(arguments[0], ast.Starred):
                yield arguments[0]
            elif not arguments and isinstance(function, ast.Attribute):
                yield function.value
            for i in range(len(arguments) - 1):
                yield but(
                    args=[*arguments[:i], arguments[i + 1], arguments[i], *arguments[i + 2 :]]
                )
            yield from (but(keywords=[k for k in keywords if k is not gone]) for gone in keywords)
        case ast.Tuple(items, ast.Load()) | ast.List(items, ast.Load()) if len(items) > 1:
            yield from (but(elts=items[::-1]), but(elts=items[1:]), but(elts=items[:-1]))
        case ast.If() | ast.IfExp():
            yield from (but(test=ast.Constant(value)) for value in (True, False))
        case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
            unfiltered = [ast.comprehension(g.target, g.iter, [], 0) for g in node.generators]
            yield but(generators=unfiltered)
        case ast.For(body=body):
            yield but(body=[*body, ast.Break()])
        case ast.Break():
            yield ast.Continue()
        case ast.Continue():
            yield ast.Break()
        case ast.AugAssign(target, _, value):
            yield from (ast.Pass(), ast.Assign([target], value))
        case ast.Expr() | ast.Assign() | ast.Raise():
            yield ast.Pass()
