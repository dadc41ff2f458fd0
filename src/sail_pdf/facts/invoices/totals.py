"""Choose an invoice's net, tax and total among its amounts, by their labels and by which of them add up."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from ..found import DISAGREEMENT, Field, printed_field
from .amounts import Amount
from .labels import NET, Role

# How much speaks for an amount being the total:
LABEL_WEIGHTS = {Role.GROSS: 4.0, Role.DUE: 3.5, Role.TOTAL: 3.0, Role.SUBTOTAL: 0.5, Role.NET: 0.0, Role.PAID: 0.0}
SUM_WEIGHT = 2.0  # net and tax, or the tender less the change, or the rounding lead to it
ECHO_WEIGHT = 1.0  # the items, or a payment, come to the same
STEP_PENALTY = 6.0  # it is only a step on the way to another amount
UNLIKELY_PENALTY = 3.0  # it is less than the net, or is itself a net on which tax is due
TOTAL_ROLES = (Role.GROSS, Role.DUE, Role.TOTAL)
LARGEST_ROUNDING = Decimal(1)
HIGHEST_TAX_RATE = Decimal("0.35")
MOST_OF_A_ROLE = 12  # the last so many are tried, which bounds the work on a long document
MOST_ADJUSTMENTS = 5


class Addend(NamedTuple):
    """One printed amount, or the sum of several, such as the taxes at two rates."""

    amounts: tuple[Amount, ...]

    @property
    def number(self) -> Decimal:
        return sum((amount.number for amount in self.amounts), Decimal(0))

    def field(self, name: str, sure: bool, why: str) -> Field:
        found = printed_field(name, f"{self.number:f}", self.amounts[0].span, sure, why)
        return found._replace(text=" + ".join(amount.span.text for amount in self.amounts))


class Equation(NamedTuple):
    net: Addend
    tax: Addend
    adjustment: Decimal  # charges and discounts between the two and the total

    def __str__(self) -> str:
        others = f", with {self.adjustment:f} of charges and discounts," if self.adjustment else ""
        return f"net {self.net.number:f} plus tax {self.tax.number:f}{others} is the total"


class Reckoning:
    """An invoice's amounts, and the sums that can be made of them."""

    def __init__(self, amounts: Sequence[Amount]) -> None:
        self.amounts = amounts
        self.by_role: dict[Role | None, list[Amount]] = defaultdict(list)
        for amount in amounts:
            self.by_role[amount.role].append(amount)
        self.roundings = {amount.size for amount in self.having(Role.ROUNDING) if 0 < amount.size < LARGEST_ROUNDING}
        self.taxes = self._terms(Role.TAX)
        self.nets = self._terms(Role.NET) + [Addend((amount,)) for amount in self.having(Role.SUBTOTAL, Role.TOTAL)]
        self.adjustments = self._adjustments()

    def having(self, *roles: Role) -> list[Amount]:
        return [amount for role in roles for amount in self.by_role[role][-MOST_OF_A_ROLE:]]

    def _terms(self, role: Role) -> list[Addend]:
        """Those with a label of their own come first, from the last up; then sums; then single rows of a summary."""
        labelled = [amount for amount in self.having(role) if not amount.is_in_column]
        rows = [amount for amount in self.having(role) if amount.is_in_column]
        groups = (labelled, labelled[-2:], labelled[-3:], rows)
        sums = [Addend(tuple(group)) for group in groups if sum(amount.number != 0 for amount in group) > 1]
        return [Addend((amount,)) for amount in reversed(labelled)] + sums + [Addend((amount,)) for amount in rows]

    def _adjustments(self) -> list[Decimal]:
        """What any choice of the charges and discounts comes to, since some are already in the net."""
        charges = [amount.number for amount in self.having(Role.CHARGE)]
        changes = list(filter(None, charges + [-amount.size for amount in self.having(Role.DISCOUNT)]))
        changes = changes[-MOST_ADJUSTMENTS:]
        choices = (choice for count in range(len(changes) + 1) for choice in itertools.combinations(changes, count))
        return list(dict.fromkeys(sum(choice, Decimal(0)) for choice in choices))

    def is_rounded(self, before: Decimal, after: Decimal) -> bool:
        return abs(after - before) in self.roundings

    def equation(self, total: Amount) -> Equation | None:
        """A net and a tax that make this total. A tax of zero counts only where no other is printed."""
        taxes = [tax for tax in self.taxes if tax.number] or self.taxes
        for adjustment, net, tax in itertools.product(self.adjustments, self.nets, taxes):
            found = net.number + tax.number + adjustment
            is_plausible = abs(tax.number) <= HIGHEST_TAX_RATE * abs(net.number + adjustment) and net.number
            agrees = found == total.number or self.is_rounded(found, total.number)
            if agrees and is_plausible and total not in net.amounts:
                return Equation(net, tax, adjustment)
        return None

    def sums_for(self, total: Amount) -> Iterator[str]:
        """The arithmetic that leads to this total."""
        equation = self.equation(total)
        if equation:
            yield str(equation)
        elif not any(tax.number for tax in self.taxes):
            for net, adjustment in itertools.product(self.nets, filter(None, self.adjustments)):
                if net.number + adjustment == total.number:
                    yield f"{net.number:f} with {adjustment:f} of charges and discounts is the total"
                    break
        change = self.change_from(total)
        if change:
            yield change
        if any(self._rounds_to(other, total) for other in self.having(*TOTAL_ROLES, Role.SUBTOTAL)):
            yield "the amount before it, rounded as printed, is the total"

    def change_from(self, total: Amount) -> str | None:
        for paid, change in itertools.product(self.having(Role.PAID), self.having(Role.CHANGE)):
            if change.number and paid.size - change.size == total.number:
                return f"{paid.size:f} paid less {change.size:f} of change is the total"
        return None

    def _rounds_to(self, before: Amount, after: Amount) -> bool:
        is_later = after.span.line.index > before.span.line.index
        return is_later and self.is_rounded(before.number, after.number)

    def echoes_of(self, total: Amount) -> Iterator[str]:
        """Other amounts that come to the same."""
        if any(paid.size == total.number and paid is not total for paid in self.having(Role.PAID)):
            yield "the same amount was paid"
        if self._items_add_up_to(total):
            yield "the items add up to it"

    def _items_add_up_to(self, total: Amount) -> bool:
        last_on_line = {amount.span.line: amount for amount in self.amounts}
        above = [amount for line, amount in last_on_line.items() if line.index < total.span.line.index]
        items = [amount.number for amount in above if amount.role is None]
        return total.number in itertools.accumulate(reversed(items))

    def grown_from(self, total: Amount) -> list[Amount]:
        """Later amounts, with labels that we do not know, that are this one plus the amount just before them."""
        later = [amount for amount in self.amounts if amount.span.line.index > total.span.line.index]
        return [
            after
            for added, after in itertools.pairwise(later)
            if after.role is None and added.number > 0 and total.number + added.number == after.number
        ]

    def is_step(self, amount: Amount, towards: Amount) -> bool:
        """Whether an amount is the other before tax, charges or rounding, or what is left of it after a payment."""
        difference = towards.number - amount.number
        if not difference:
            return False
        if amount.role is Role.DUE and any(paid.size == difference for paid in self.having(Role.PREPAID, Role.PAID)):
            return True
        if self._rounds_to(amount, towards):
            return True
        if amount.role in (Role.GROSS, Role.DUE) and towards.role not in (Role.GROSS, Role.DUE):
            return False
        taxes = [Decimal(0)] + ([] if amount.role is Role.GROSS else [tax.number for tax in self.taxes])
        is_later = towards.span.line.index > amount.span.line.index
        return any(
            tax + adjustment == difference or (tax and self.is_rounded(tax + adjustment, difference))
            for tax, adjustment in itertools.product(taxes, self.adjustments if is_later else [Decimal(0)])
        )


def choose_totals(amounts: Sequence[Amount]) -> tuple[dict[str, Field], Amount | None]:
    """The fields net, tax and total; and the amount that was taken for the total."""
    reckoning = Reckoning(amounts)
    total = _best_total(reckoning)
    fields = {name: Field(name) for name in ("net", "tax", "total")}
    equation = reckoning.equation(total) if total else None
    net, tax = (equation.net, equation.tax) if equation else _labelled_net_and_tax(reckoning, total)
    doubt = None
    if (
        total
        and net
        and tax
        and net.number + tax.number != total.number
        and not equation
        and not net.amounts[0].is_in_column
    ):
        found = net.number + tax.number
        doubt = f"{DISAGREEMENT}: net {net.number:f} plus tax {tax.number:f} is {found:f}, not {total.number:f}"
    if total:
        fields["total"] = _total_field(total, reckoning, doubt)
    is_sure = equation is not None and fields["total"].sure
    why = doubt or (str(equation) if equation else "it has its label, but no sum confirms it")
    if tax:
        fields["tax"] = tax.field("tax", is_sure, why)
    if net:
        fields["net"] = net.field("net", is_sure and not (equation and equation.adjustment), why)
    return fields, total


def _best_total(reckoning: Reckoning) -> Amount | None:
    candidates = [amount for amount in reckoning.having(*LABEL_WEIGHTS) if amount.number and not amount.is_in_column]
    if any(change.number for change in reckoning.having(Role.CHANGE)):  # then what was paid is more than the total
        candidates = [amount for amount in candidates if amount.role is not Role.PAID]
    goals = [amount for amount in candidates if amount.role is not Role.PAID]
    least_net = min((net.size for net in reckoning.having(Role.NET) if not net.is_in_column), default=0)
    is_taxed = any(tax.number for tax in reckoning.taxes)

    def weight(amount: Amount) -> tuple[float, Decimal, int]:
        score = LABEL_WEIGHTS[amount.role or Role.PAID]
        score += SUM_WEIGHT * len(list(reckoning.sums_for(amount)))
        score += ECHO_WEIGHT * len(list(reckoning.echoes_of(amount)))
        if any(reckoning.is_step(amount, goal) for goal in goals):
            score -= STEP_PENALTY
        is_below_net = amount.size < least_net and not reckoning.having(Role.DISCOUNT)
        is_before_tax = amount.role in (Role.NET, Role.SUBTOTAL) and is_taxed and not reckoning.change_from(amount)
        if is_below_net or is_before_tax:
            score -= UNLIKELY_PENALTY
        return score, amount.size, amount.span.line.index

    return max(candidates, key=weight, default=None)


def _labelled_net_and_tax(reckoning: Reckoning, total: Amount | None) -> tuple[Addend | None, Addend | None]:
    """Where nothing adds up. A subtotal that equals the total includes the tax, and is no net."""
    taxes = [tax for tax in reckoning.taxes if total is None or abs(tax.number) < total.size]
    tax = next((tax for tax in taxes if tax.number), taxes[0] if taxes else None)
    nets = [net for net in reckoning.nets if net.amounts[0].role is not Role.TOTAL and total not in net.amounts]
    if total and tax and tax.number:
        inclusive = [
            net for net in nets if net.number == total.number or reckoning.is_rounded(net.number, total.number)
        ]
        nets = [net for net in nets if net not in inclusive or NET.search(net.amounts[0].label)]
    return next(iter(nets), None), tax


def _total_field(total: Amount, reckoning: Reckoning, disagreement: str | None) -> Field:
    evidence = [*reckoning.sums_for(total), *reckoning.echoes_of(total)]
    rivals = [
        other
        for other in reckoning.having(*TOTAL_ROLES)
        if other.number not in (0, total.number)
        and not reckoning.is_step(other, total)
        and (other.role is not Role.TOTAL or other.size > total.size or other.span.line.index > total.span.line.index)
    ]
    rivals += reckoning.grown_from(total)
    is_paid_out = reckoning.change_from(total) is not None  # which settles it, whatever else was misread
    if disagreement and not is_paid_out:
        sure, why = False, disagreement
    elif rivals and not is_paid_out:
        sure, why = False, f"another total is printed too: {rivals[0].span.text}"
    elif total.role not in TOTAL_ROLES and not is_paid_out:
        sure, why = False, "no amount is labelled as the total"
    elif not evidence:
        sure, why = False, "it has its label, but no sum confirms it"
    else:
        sure, why = True, "; ".join(filter(None, [*evidence, disagreement]))
    return Addend((total,)).field("total", sure, why)
