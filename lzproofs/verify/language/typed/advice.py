"""The words for each rule of shapes that a term may break, with the form that works."""

from collections.abc import Mapping

from lzproofs.errors import InputError
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.limits import MAX_SIZE
from lzproofs.verify.language.tokens import error_at
from lzproofs.verify.language.typed import forms
from lzproofs.verify.language.typed.shapes import ShapeError
from lzproofs.verify.language.typed.showing import typed_text

RULES = {
    "shapes": "the shapes don't match in {term}: {shapes}",
    "branches": "the cases have different shapes: {shapes} (a zero vector is zeros(n))",
    "number": "{term} is {shapes}, where a number is needed",
    "indexed": "{term} is a number, so it has no entries (write * for a product)",
    "two readings": "ambiguous: {term} is {shapes}, so write an entry as x[i], a product with *, "
    "and bars as norm(x), abs(x) or det(A)",
    "unequal": "ambiguous: write 'not x == y' if some entry differs, or 'abs(x - y) > 0' if all do",
    "matrix function": "ambiguous: {term} may be taken entry by entry or not, so write "
    "vec(vec(term, j, n), i, m), or sqrtm(A)",
    "reach of an index": "ambiguous: write (A*x)[i] for an entry of the product, or x[i]*A",
    "power": "a matrix's power must be a whole number that is at least 0: declare it an int, or "
    "write inv(A) or sqrtm(A)",
    "raised T": "ambiguous: write transpose(A), or A^(T) for the power",
    "product": "prod takes numbers, so define a product of matrices by a recursion",
    "entrywise case": "ambiguous: {term} may choose for each entry or for all at once, so write "
    "vec(a if x[i] > 0 else b, i, n), or a condition such as min(x) > 0",
    "quantified": "the condition of an 'if' cannot have a 'for': write it with maximum or minimum",
    "type": "{term} is no type: write vector(n), matrix(m, n), {types}",
    "size": "a size must be a declared integer or a whole number that is at least 1, not {term}",
    "large": f"a size that is a number may be at most {MAX_SIZE:,}: declare an integer instead",
    "varying size": "a size may not vary with an index or a parameter, as it does in {term}",
    "bound function": "a function cannot range: declare it in a where line",
    "opaque": "{term} has more than two indices, so only the forms that take it can be used",
    "filtration": "{term} may stand only alone after a bar, as in E[X | F(t)]",
    "conditioning": "a term that is conditioned on may vary only with bound integers",
    "parameter": "{term} must be random, and the parameters of its law must not be",
    "alone": "{term} is a single variable: name a whole sequence, as in independent(X) or iid(X)",
    "undeclared": "{term} is not a declared random sequence, so name the one that it is made from",
    "twice": "two lines state the independence of {term} from the same terms: keep the stronger",
    "not random": "{term} is not random",
    "signature": "a recursion takes the same shapes in every call, but {term} has {shapes}",
}
MISTAKES: dict[tuple, str] = {
    ("*", 1, 1): "two vectors are never multiplied: write dot(x, y), outer(x, y) or hadamard(x, y)",
    ("*", 1, 2): "a vector cannot stand before a matrix: write transpose(A)*x, or dot(x, A*y)",
    ("^", 1, 0): "a vector has no power or transpose: write dot(x, y), or vec(x[i]^2, i, n)",
    ("transpose", 1): "a vector has no transpose: write dot(x, y) or outer(x, y)",
    ("norm", 2): "ambiguous: write opnorm(A) or frobenius(A)",
    ("norm", 0): "norm takes a vector: write abs(x) for a number",
    **{(sign, *ranks): "a number is not added to an array: write c*ones(n), or c*eye(n)"
       for sign in "+-" for ranks in ((0, 1), (1, 0), (0, 2), (2, 0))},
    **{("/", top, 1): "a vector is no divisor: write vec(x[i]/y[i], i, n)" for top in (0, 1)},
    **{("/", top, 2): "a matrix is no divisor: write inv(A)" for top in (0, 1, 2)},
}  # fmt: skip


def explained(
    error: ShapeError, whole: t.Node, places: Mapping[t.Node, tuple[str, int]]
) -> InputError:
    """At the term's own place or, if it came from a definition, at that of the formula."""
    shapes = " and ".join(map(described, error.shapes))
    types = ", ".join(f"{word}({', '.join(sizes)})" for word, (_, sizes) in forms.types().items())
    term = typed_text(error.node)
    term = term if len(term) <= 80 else f"{term[:77]}..."
    rule = RULES.get(error.rule) or _misused(error)
    cause = rule.format(term=term, shapes=shapes, types=types)
    leaf = not any(t.children(error.node))  # A name's first place may be in another line.
    nodes = (*t.walk(whole), error.node) if leaf else (error.node, *t.walk(whole))
    place = next((places[each] for each in nodes if each in places), None)
    return error_at(*place, cause) if place else InputError(cause)


def _misused(error: ShapeError) -> str:
    head = getattr(error.node, "name", "")
    if advice := MISTAKES.get((head, *map(len, error.shapes))):
        return advice
    if not head.isidentifier():
        return RULES["shapes"]
    rows = [forms.rows("forms")[name] for name in forms.heads().get(head, ())]
    usages = (
        f"{row['written']} with {'; '.join(_arrays(row))}".removesuffix(" with ") for row in rows
    )
    return f"{head} does not take {{shapes}}: write {', or '.join(usages)}"


def _arrays(row: dict) -> list[str]:
    return [line for line in row["where"] if "(" in line]


def described(shape: forms.Shape) -> str:
    word = ("number", "vector", "matrix", "table")[min(len(shape), 3)]
    return f"a {word}({', '.join(map(typed_text, shape))})" if shape else "a number"
