"""Where each variant caller puts a sample's allele depths among its FORMAT fields."""

from __future__ import annotations

import re
from functools import lru_cache
from operator import add

from calibayes.mutations.counts import BASES, MAX_DEPTH

# The fields whose values, end to end, give one depth for each allele: in all, forward and reverse.
# VarScan's AD leaves out the reference allele. VarDict's does not, though it too has an RD.
_VARSCAN = (("RD", "AD"), ("RDF", "ADF"), ("RDR", "ADR"))
_STANDARD = (("AD",), ("ADF",), ("ADR",))
_FREEBAYES = (("RO", "AO"), ("SRF", "SAF"), ("SRR", "SAR"))
# Strelka2 counts each base, first with its stricter filters.
_STRELKA = tuple(f"{base}U" for base in BASES)
# Four numbers: forward and reverse for the reference, and for all other alleles together.
_POOLED = (("SB",), ("DP4",), ("RD", "ALD"))

_Fields = tuple[int, ...]
Reads = tuple[int, ...]


class Format:
    """The reader of the samples under one FORMAT string."""

    def __init__(self, text: str) -> None:
        keys = text.split(":")

        def places(names: tuple[str, ...]) -> _Fields:
            return tuple(map(keys.index, names)) if set(names) <= set(keys) else ()

        dialects = (_STANDARD,) if "ALD" in keys else (_VARSCAN, _STANDARD, _FREEBAYES)
        layouts = (tuple(map(places, dialect)) for dialect in dialects)
        usable = (fields for fields in layouts if fields[0] or (fields[1] and fields[2]))
        self._total, self._forward, self._reverse = next(usable, ((), (), ()))
        self._pooled = next(filter(None, map(places, _POOLED)), ())
        self._by_base = () if self._total else places(_STRELKA)
        self._is_varscan = self._total == places(_VARSCAN[0]) and keys[0] == "GT"

    def alleles(self, listed: tuple[str, ...]) -> tuple[str, ...]:
        """The alleles that have depths, the reference first."""
        if self._by_base and listed[0] in BASES:
            return (listed[0], *(base for base in BASES if base != listed[0]))
        return listed

    def depths(self, sample: str, alleles: tuple[str, ...]) -> tuple[Reads, Reads]:
        """Each allele's depth and its reverse part. Either is empty if the record does not give it."""
        values = sample.split(":")
        if self._by_base:
            if alleles[0] not in BASES or max(self._by_base) >= len(values):
                return (), ()
            tiers = (values[self._by_base[BASES.index(base)]] for base in alleles)
            return _whole(",".join(both.partition(",")[0] for both in tiers)), ()
        total = self._numbers(values, self._total, len(alleles))
        if self._forward and self._reverse:
            forward = self._numbers(values, self._forward, len(alleles))
            reverse = self._numbers(values, self._reverse, len(alleles))
            if forward and reverse and (both := tuple(map(add, forward, reverse))) == (total or both):
                return both, reverse
        return total, self._shared_out(values, total) if self._pooled and total else ()

    def _numbers(self, values: list[str], fields: _Fields, alleles: int) -> Reads:
        if not fields or fields[0] >= len(values) or fields[-1] >= len(values):
            return ()
        text = values[fields[0]]
        # VarScan writes an AD of 0 even where there is no alternative allele.
        if len(fields) > 1 and alleles > 1:
            text += f",{values[fields[1]]}"
        numbers = _whole(text) if text else ()
        if self._is_varscan and len(numbers) == 2 < alleles:
            # Its one AD is that of the allele in the sample's genotype.
            carried = {int(allele) for allele in re.findall(r"\d+", values[0])} & set(range(1, alleles))
            if numbers[1] and len(carried) != 1:
                return ()
            return (numbers[0], *(numbers[1] * (allele in carried) for allele in range(1, alleles)))
        if numbers and len(numbers) != alleles:
            raise ValueError(
                f"the depths {text!r} are not one for each of the {alleles} alleles. AD must start with the "
                "reference's depth, unless RD holds that, as in VarScan's dialect."
            )
        return numbers

    def _shared_out(self, values: list[str], total: Reads) -> Reads:
        """Reverse depths, with the alternative alleles given one share of reverse reads."""
        parts = ",".join(values[field] for field in self._pooled if field < len(values)).split(",")
        # Some callers use SB for a score.
        if len(parts) != 4 or not all(map(str.isdecimal, parts)):
            return ()
        counts = _whole(",".join(parts))
        strands = [counts[:2], *[counts[2:]] * (len(total) - 1)]
        pairs = list(zip(total, strands, strict=True))
        if any(depth and not any(strand) for depth, strand in pairs):
            return ()
        return tuple(depth and round(depth * strand[1] / sum(strand)) for depth, strand in pairs)


@lru_cache(maxsize=2**16)
def _whole(text: str) -> Reads:
    parts = text.split(",")
    if "." in parts:
        return ()
    numbers = tuple(int(part) for part in parts if part.isdecimal())
    if len(numbers) < len(parts) or max(numbers) > MAX_DEPTH:
        raise ValueError(f"the depths {text!r} are not whole numbers from 0 to {MAX_DEPTH:,}.")
    return numbers
