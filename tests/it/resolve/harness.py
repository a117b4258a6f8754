"""Runs a property on seeded cases, and prints the smallest that fails."""

import argparse
import math
import random
import sys
from collections import Counter

from outcomes import Refused
from product import Product, ProductError

RECORDS_PER_PAIR = 24


class Counterexample(Exception):
    def __init__(self, summary, details):
        super().__init__(summary)
        self.details = details


class Case:
    """One seed's schemas and records."""

    def __init__(self, seed, form, product, tally):
        self.seed = seed
        self.random = random.Random(seed)
        self.format = form
        self.product = product
        self.tally = tally
        self.notes = []

    def note(self, label, text):
        """Adds to what is printed if the case fails."""
        self.notes.append(f"{label}: {text}")

    def schema(self):
        schema = self.format.generate(self.random)
        self.note("version 1", self.format.text(schema))
        return schema

    def edited(self, schema, version=2):
        """The schema after one or two edits, which never cancel out."""
        while True:
            edited, edits = schema, []
            for _ in range(self.random.choice([1, 1, 2])):
                edited, edit = self.format.edit(self.random, edited)
                edits.append(edit)
            if self.format.text(edited) != self.format.text(schema):
                self.note("edit", "; ".join(edits))
                self.note(f"version {version}", self.format.text(edited))
                return edited

    def records(self, schema, others=()):
        """Valid records. In JSON, some have undeclared properties that `others` declare."""
        return self.format.records(self.random, schema, RECORDS_PER_PAIR, others)

    def fail(self, summary, **details):
        raise Counterexample(summary, [f"{label}: {text}" for label, text in details.items()])

    def compare(self, what, records, expected, outcomes, stl):
        """Fails with the shortest record whose outcome is not the expected one."""
        show, wrong = self.format.show, []
        for record, wanted, got in zip(records, expected, outcomes, strict=True):
            allowed = [show(it) for it in wanted.records]
            refused = isinstance(got, Refused)
            self.tally["refused" if refused else "converted"] += 1
            if wanted.refusal if refused else show(got) in allowed:
                continue
            kind = "wrongly refused" if refused else "wrong" if allowed else "not refused"
            allowed += [f"a refusal ({wanted.refusal})"] if wanted.refusal else []
            got = f"a refusal ({got.reason})" if refused else show(got)
            wrong.append((show(record), kind, " or ".join(allowed), got))
        self.tally["pairs"] += 1
        if wrong:
            record, kind, wanted, got = min(wrong, key=lambda it: len(it[0]))
            self.fail(
                f"{what}, a record is {kind}", record=record, expected=wanted, got=got, STL=stl
            )


def run(check, formats, count, floors):
    """`count` is the default number of cases, and `floors` the least tallies for each case."""
    parser = argparse.ArgumentParser(description=sys.modules["__main__"].__doc__)
    parser.add_argument("format", choices=formats)
    parser.add_argument("compound", help="the program")
    parser.add_argument("registry", help="the URL of a registry to make subjects in")
    parser.add_argument("--seed", type=int, default=0, help="that of the first case")
    parser.add_argument("--count", type=int, default=count, help="how many cases")
    options = parser.parse_args()

    form, tally, failures = formats[options.format], Counter(), []
    product = Product(options.compound, options.registry, form)
    for seed in range(options.seed, options.seed + options.count):
        case = Case(seed, form, product, tally)
        try:
            check(case)
        except (Counterexample, ProductError) as error:
            details = error.details if isinstance(error, Counterexample) else []
            print(f"seed {seed}: {error}", flush=True)
            failures.append("\n".join([f"--seed {seed} --count 1: {error}", *case.notes, *details]))

    print(f"{len(failures)} of {options.count} cases failed; {dict(sorted(tally.items()))}")
    if failures:
        sys.exit(f"\nThe smallest, {min(failures, key=len)}")
    floors = {name: math.floor(share * options.count) for name, share in floors.items()}
    floors["converted"] = max(floors["converted"], 1)
    print(f"floors: {floors}")
    if any(tally[name] < floor for name, floor in floors.items()):
        sys.exit("Too little was compared.")
