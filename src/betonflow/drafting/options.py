"""What the options of `init` say, as columns of the table."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from betonflow.config.study import Variable
from betonflow.drafting.columns import Column
from betonflow.drafting.verdicts import Told
from betonflow.errors import UserError
from betonflow.mix.roles import ROLES, Role
from betonflow.reading.ages import same_at_other_ages
from betonflow.reading.headers import matches
from betonflow.reading.table import Table
from betonflow.reading.text import key_of, quoted

# What --keep accepts of a column that would otherwise be left out for its many categories.
_MOST_KEPT_LEVELS = 200
_COMPATIBLE = [{"--age", "--keep"}, {"--role", "--keep"}, {"--group", "--source"}]


@dataclass(frozen=True)
class Wishes:
    """What the user said, by header. `others` are the targets of the project's other studies."""

    target: str
    unit: str | None = None
    age: str | None = None
    group: str | None = None
    source: str | None = None
    ignore: Sequence[str] = ()
    keep: Sequence[str] = ()
    roles: Mapping[str, Role | None] = field(default_factory=dict)
    others: Sequence[str] = ()


def parse_roles(texts: Iterable[str]) -> dict[str, Role | None]:
    known: dict[str, Role | None] = {"none": None} | {role: role for role in ROLES}
    roles = {}
    for text in texts:
        column, _, role = text.rpartition("=")
        role = key_of(role).replace(" ", "_").replace("-", "_").replace("ciser", "cizer")
        if not column.strip() or role not in known:
            raise UserError(
                f"--role {quoted(text)} needs COLUMN=ROLE, with one of {', '.join(known)}."
            )
        roles[column.strip()] = known[role]
    return roles


def resolve(table: Table, columns: Sequence[Column], wishes: Wishes) -> Told:
    first: dict[Column, str] = {}

    def named(option: str, *names: str | None) -> list[Column]:
        found = [columns[table.locate([Variable(column=name)])[0]] for name in names if name]
        for column in found:
            earlier = first.setdefault(column, option)
            if earlier != option and {earlier, option} not in _COMPATIBLE:
                raise UserError(f"{quoted(column.header)} is given to both {earlier} and {option}.")
        return found

    (target,) = named("--target", wishes.target)
    roles = dict(zip(named("--role", *wishes.roles), wishes.roles.values(), strict=True))
    roles |= dict.fromkeys(named("--age", wishes.age), "age")
    group, source = named("--group", wishes.group), named("--source", wishes.source)
    left_out = dict.fromkeys(named("--ignore", *wishes.ignore), "as asked with --ignore")
    # With several targets, --keep makes one an input of the others.
    keep = named(
        "--keep", *(name for name in wishes.keep if not _names_it(table, name, target, wishes))
    )
    _check_inputs(keep, roles)
    others = [
        columns[j] for name in wishes.others for j in matches(Variable(column=name), table.headers)
    ]
    family = {
        columns[j]: days for j, days in same_at_other_ages(table.headers, target.position).items()
    }
    ages = {c: days for c, days in family.items() if c not in left_out and c.kind != "empty"}
    has_age = "age" in roles.values() or any(
        c.meaning.only("age") and c.distinct > 1 for c in columns
    )
    if has_age or len(set(ages.values())) < 2 or ages.keys() & {*keep, *others} - {target}:
        ages = {}
    for other in others:
        for j in (other.position, *same_at_other_ages(table.headers, other.position)):
            if columns[j] not in (*keep, *roles, *ages, target):
                left_out.setdefault(columns[j], "the target of another study")
    return Told(
        target, ages, next(iter(group), None), next(iter(source), None), keep, roles, left_out
    )


def _names_it(table: Table, name: str, target: Column, wishes: Wishes) -> bool:
    return bool(wishes.others) and matches(Variable(column=name), table.headers) == [
        target.position
    ]


def _check_inputs(keep: Sequence[Column], roles: Mapping[Column, Role | None]) -> None:
    for column in (*keep, *roles):
        if len(column.levels) > _MOST_KEPT_LEVELS:
            raise UserError(
                f"{quoted(column.header)} has {len(column.levels):,} different texts; a category "
                f"can have at most {_MOST_KEPT_LEVELS}."
            )
        if column.levels and roles.get(column) not in (None, "age"):
            raise UserError(f"{quoted(column.header)} holds text, and a role needs numbers.")
    for role in ("age", "water_binder_ratio"):
        if list(roles.values()).count(role) > 1:
            raise UserError(f"Only one column can have the role {role}.")
