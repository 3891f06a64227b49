"""Count the bases at each position of indexed BAM and CRAM files."""

from __future__ import annotations

import logging
import os
import re
from collections import Counter
from collections.abc import Generator, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from queue import SimpleQueue
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from calibayes.data import locate
from calibayes.data.sequencing.counts import check_size, count_frame
from calibayes.data.sequencing.genome import Genome, check_same_genome, require_pysam
from calibayes.data.sequencing.pieces import GrowingColumn, narrowed
from calibayes.data.sequencing.pileup import Block, Worker
from calibayes.data.sequencing.regions import Interval, Regions, read_regions
from calibayes.errors import InputError, listing
from calibayes.mutations.counts import BASES, UNKNOWN_BASE, slices
from calibayes.progress import Progress

if TYPE_CHECKING:
    from pysam import AlignmentFile

_log = logging.getLogger("calibayes")

# Each window costs a seek and piles up the reads at its edges again, so windows are few and not tiny.
_WINDOWS_PER_JOB = 2
_NARROWEST_WINDOW = 1000
_WIDEST_GAP = 1_000_000
# Each window also reads the header and the index again, which grow with the number of chromosomes. So if
# more than this many chromosomes each hold less than the reciprocal of the work, they share whole passes.
_MANY_CHROMOSOMES = 100

_COLUMNS = [f"{allele}{strand}" for strand in ("", "_rev") for allele in (*BASES, "del")]


@dataclass(frozen=True)
class Filters:
    """Which reads and bases count. Unmapped and secondary reads, and those that failed QC, never do.

    Attributes
    ----------
    min_base_quality
        The lowest base quality that counts. Where mates overlap, one of them gets quality 0, so any
        limit from 1 up counts the fragment once.
    min_mapping_quality
        The lowest mapping quality that counts.
    keep_duplicates
        Count reads marked as duplicates, as amplicon data need.
    keep_orphans
        Count paired reads that are not in a proper pair.
    """

    min_base_quality: int = 20
    min_mapping_quality: int = 20
    keep_duplicates: bool = False
    keep_orphans: bool = False

    def __post_init__(self) -> None:
        for kind, limit in (("base", self.min_base_quality), ("mapping", self.min_mapping_quality)):
            if not 0 <= limit <= 255:
                raise InputError(f"The lowest {kind} quality must be from 0 to 255, not {limit}.")

    def mpileup_options(self) -> list[str]:
        """The same filters as options of ``samtools mpileup``."""
        return [
            *("-Q", str(self.min_base_quality), "-q", str(self.min_mapping_quality)),
            *("--ff", "UNMAP,SECONDARY,QCFAIL" + ("" if self.keep_duplicates else ",DUP")),
            *(["-A"] if self.keep_orphans else []),
        ]


@dataclass(frozen=True)
class _Alignments:
    path: Path
    lengths: dict[str, int]
    without_reads: set[str]
    options: list[str]


@dataclass(frozen=True)
class _Window:
    sample: str
    regions: Regions


@dataclass(frozen=True)
class _Counted:
    """`chromosomes` has each one's number of rows, and `columns` the positions, bases and `_COLUMNS`."""

    sample: str
    chromosomes: list[tuple[str, int]]
    columns: list[NDArray[Any]]


def count_reads(
    files: Mapping[str, str | os.PathLike[str]],
    *,
    regions: Sequence[str] = (),
    bed: str | os.PathLike[str] | None = None,
    fasta: str | os.PathLike[str] | None = None,
    filters: Filters | None = None,
    jobs: int | None = None,
    compact: bool = False,
) -> pd.DataFrame:
    """Count bases by strand, exactly as ``samtools mpileup -B -d 0`` does under the same filters.

    Parameters
    ----------
    files
        For each sample's name, its sorted and indexed BAM or CRAM file.
    regions, bed
        Where to count: strings such as ``"chr1:100-200"``, a BED file, or both. By default, everywhere.
    fasta
        The genome. It fills the ``ref`` column, which is otherwise ``N``, and CRAM files need it.
    filters
        Which reads and bases count.
    jobs
        The number of processes; by default one for each core. The counts do not depend on it.
    compact
        Keep numbers in the smallest unsigned type that holds them. Beware of overflow in adding them up.

    Returns
    -------
    pandas.DataFrame
        One row for each sample and covered position: ``sample, chrom, pos, ref, A, C, G, T, del`` for
        both strands together, then ``A_rev`` to ``del_rev`` for the reverse strand's part.
    """
    require_pysam()
    if jobs is None:
        from joblib import cpu_count

        jobs = cpu_count()
    if jobs < 1 or not files:
        raise InputError("Counting needs at least one file and at least one job.")
    genome = Genome(locate(fasta)) if fasta else None
    opened = {name: _open(locate(file), genome, filters or Filters()) for name, file in files.items()}
    for first, second in combinations(opened.values(), 2):
        check_same_genome(first.path.name, first.lengths, second.path.name, second.lengths)
    lengths = {chrom: size for file in opened.values() for chrom, size in file.lengths.items()}
    wanted = read_regions(regions, locate(bed) if bed else None, lengths)
    pieces = 1 if jobs == 1 else -(-_WINDOWS_PER_JOB * jobs // len(opened))
    windows = [window for name, file in opened.items() for window in _windows(name, file, wanted, pieces)]
    if genome:
        genome.require(dict.fromkeys(chrom for window in windows for chrom in window.regions), "the count")
    columns = [GrowingColumn() for _ in range(2 + len(_COLUMNS))]
    runs = []
    with closing(_count(windows, opened, genome, jobs)) as parts:
        for part in parts:
            runs += [(part.sample, chrom, rows) for chrom, rows in part.chromosomes if rows]
            for column, values in zip(columns, part.columns, strict=True):
                column.append(values)
    if bare := opened.keys() - {sample for sample, _, _ in runs}:
        raise InputError(
            f"No base of {listing(sorted(opened[name].path.name for name in bare))} passes the filters"
            f"{' in the regions asked for' if regions or bed else ''}."
        )
    *labels, sizes = zip(*runs, strict=True)
    sample, chrom = (pd.Categorical(names).repeat(sizes) for names in labels)
    pos, ref, *reads = (column.values for column in columns)
    if not compact:
        pos, reads = pos.astype(np.int64), [values.astype(np.int32) for values in reads]
    return count_frame(sample, chrom, pos, ref.view(np.int8), reads, _COLUMNS)


def contig_lengths(file: str | os.PathLike[str]) -> dict[str, int]:
    """The length of each chromosome, by the header of a BAM or CRAM file."""
    with open_alignments(locate(file)) as alignments:
        return dict(zip(alignments.references, alignments.lengths, strict=True))


@contextmanager
def open_alignments(path: Path, genome: Path | None = None) -> Iterator[AlignmentFile]:
    """An open BAM or CRAM file, whose header may be in any encoding."""
    import pysam

    with ExitStack() as exits:
        exits.callback(pysam.set_encoding_error_handler, pysam.set_encoding_error_handler("replace"))
        try:
            # An absolute path can never be taken for a URL or an option.
            file = pysam.AlignmentFile(
                str(path.absolute()), reference_filename=str(genome.absolute()) if genome else None
            )
        except (OSError, ValueError) as error:
            raise InputError(
                f"{path.name} is not a whole BAM or CRAM file of aligned reads: {error}."
            ) from error
        yield exits.enter_context(file)


def _open(path: Path, genome: Genome | None, filters: Filters) -> _Alignments:
    with open_alignments(path) as file:
        if not file.has_index():
            raise InputError(f"{path.name} has no index. Sort it by position, then run samtools index on it.")
        lengths = dict(zip(file.references, file.lengths, strict=True))
        samples = set(re.findall(r"^@RG\b.*?\tSM:([^\t\n]*)", str(file.header), re.MULTILINE))
        if len(samples) > 1:
            _log.warning("%s pools the reads of samples %s.", path.name, listing(sorted(samples)))
        if genome:
            check_same_genome(path.name, lengths, genome.path.name, genome.lengths)
        if not file.is_cram:
            empty = {entry.contig for entry in file.get_index_statistics() if not entry.mapped}
            # An index need not keep these statistics, and then every chromosome looks empty.
            return _Alignments(
                path, lengths, empty if empty != lengths.keys() else set(), filters.mpileup_options()
            )
    # htslib would look elsewhere, the network included, for any sequence that the FASTA file lacks.
    if not genome:
        raise InputError(f"{path.name} is a CRAM file: give the genome it was written with as --fasta.")
    genome.require(lengths, f"the CRAM file {path.name}")
    decoding = ["--input-fmt-option", f"reference={genome.path.absolute()}"]
    return _Alignments(path, lengths, set(), [*filters.mpileup_options(), *decoding])


def _windows(sample: str, file: _Alignments, wanted: Regions, pieces: int) -> Iterator[_Window]:
    """Share out the regions among about ``pieces`` windows, none of which spans a wide gap."""
    clipped = {
        chrom: [(start, min(end, size)) for start, end in wanted.get(chrom, []) if start < size]
        for chrom, size in file.lengths.items()
        if chrom not in file.without_reads
    }
    sizes = {chrom: sum(end - start for start, end in own) for chrom, own in clipped.items() if own}
    total = sum(sizes.values())
    width = max(_NARROWEST_WINDOW, -(-total // pieces))
    small = [chrom for chrom, size in sizes.items() if size * _MANY_CHROMOSOMES < total]
    if len(small) > _MANY_CHROMOSOMES:
        passes = max(sum(sizes[chrom] for chrom in small) // (width * _WINDOWS_PER_JOB), 1)
        for some in slices(len(small), -(-len(small) // passes)):
            yield _Window(sample, {chrom: clipped.pop(chrom) for chrom in small[some]})
    for chrom, intervals in clipped.items():
        held: list[Interval] = []
        room = width
        for start, end in intervals:
            while start < end:
                if held and (room == 0 or start - held[-1][1] > _WIDEST_GAP):
                    yield _Window(sample, {chrom: held})
                    held, room = [], width
                taken = min(room, end - start)
                held.append((start, start + taken))
                start, room = start + taken, room - taken
        if held:
            yield _Window(sample, {chrom: held})


def _count(
    windows: list[_Window], files: Mapping[str, _Alignments], genome: Genome | None, jobs: int
) -> Generator[_Counted, None, None]:
    idle: SimpleQueue[Worker] = SimpleQueue()
    rows: Counter[int] = Counter()

    def count(number: int, window: _Window) -> list[_Counted]:
        file = files[window.sample]
        options = list(file.options)
        lines = [f"{chrom}\t{start}\t{end}\n" for chrom, own in window.regions.items() for start, end in own]
        if len(window.regions) == 1:
            ((chrom, intervals),) = window.regions.items()
            options += ["-r", f"{{{chrom}}}:{intervals[0][0] + 1}-{intervals[-1][1]}"]
        if len(lines) > 1:
            (bed := scratch / f"{number}.bed").write_text("".join(lines), encoding="utf-8")
            options += ["-l", str(bed)]
        worker = idle.get()
        parts = []
        try:
            for block in worker.pile_up(file.path, options):
                parts.append(_interpret(block, window.sample, file.path, genome))
                rows[id(worker)] += len(block.positions)
                check_size(sum(list(rows.values())))
        finally:
            idle.put(worker)
        return parts

    with ExitStack() as exits:
        scratch = Path(exits.enter_context(TemporaryDirectory(prefix="calibayes-")))
        workers = [exits.enter_context(Worker(scratch / f"{n}.log")) for n in range(min(jobs, len(windows)))]
        threads = exits.enter_context(ThreadPoolExecutor(max(len(workers), 1)))
        for worker in workers:
            # Stopped before the threads are awaited, so that an error or Ctrl-C ends the count at once.
            exits.callback(worker.stop)
            idle.put(worker)
        progress = exits.enter_context(Progress("counting reads", len(windows)))
        for parts in threads.map(count, range(len(windows)), windows):
            yield from parts
            progress.advance()


def _interpret(block: Block, sample: str, path: Path, genome: Genome | None) -> _Counted:
    runs, positions, symbols = block
    starts = np.cumsum([0, *(lines for _, lines in runs)])
    ref = np.full(len(positions), UNKNOWN_BASE, np.int8)
    if genome:
        for (chrom, _), own in zip(runs, map(slice, starts, starts[1:]), strict=True):
            ref[own] = genome.bases(chrom, positions[own])
    by_strand = symbols.reshape(2, -1, len(positions))
    reads, like_genome = by_strand[:, :-1], by_strand[:, -1]
    if like_genome.any():
        if not genome:
            raise InputError(f'{path.name} writes bases that match the genome as "=": give it as --fasta.')
        known = np.flatnonzero(ref != UNKNOWN_BASE)
        reads[:, ref[known], known] += like_genome[:, known]
    reads[0] += reads[1]
    reads = reads.reshape(len(_COLUMNS), -1)
    covered = reads.any(axis=0)
    if not covered.all():
        positions, ref, reads = positions[covered], ref[covered], reads.compress(covered, axis=1)
        kept = np.add.reduceat(covered, starts[:-1], dtype=np.int64)
        runs = [(chrom, int(lines)) for (chrom, _), lines in zip(runs, kept, strict=True)]
    return _Counted(sample, runs, [narrowed(positions), ref, *map(narrowed, reads)])
