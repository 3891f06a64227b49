"""Counting reads, beside samtools mpileup under the same filters."""

import os
import shutil
import subprocess
import tempfile
import time
import tracemalloc
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
from harness import Row, faster, in_turn, seconds, skipped, within
from joblib import cpu_count

from calibayes.analysis.call import Request, run
from calibayes.data.sequencing.reads import count_reads

READ = 150
PEER = "samtools mpileup, output discarded"
LETTERS = np.frombuffer(b"ACGT", dtype=np.uint8)


def cpu_seconds():
    """Processor time of this process and of its finished children."""
    return sum(os.times()[:4])


def sam_records(chrom, starts, bases, qualities):
    """Reads on alternate strands, from the codes of their bases and the characters of their qualities."""
    return b"".join(
        b"r%d\t%d\t%s\t%d\t60\t%dM\t*\t0\t0\t%s\t%s\n"
        % (number, 16 * (number % 2), chrom, start + 1, READ, read.tobytes(), quality.tobytes())
        for number, (start, read, quality) in enumerate(zip(starts, LETTERS[bases], qualities, strict=True))
    )


def synthesise(folder, length, depth):
    """Reads from a random genome, with one error in 200 bases and qualities from 12 to 40."""
    generator = np.random.default_rng(1)
    fasta, bam = folder / f"{length}.fa", folder / f"{length}-{depth}.bam"
    genome = generator.integers(4, size=length, dtype=np.uint8)
    fasta.write_bytes(b">chr1\n" + LETTERS[genome].tobytes() + b"\n")
    starts = np.sort(generator.integers(length - READ, size=length * depth // READ))
    bases = np.lib.stride_tricks.sliding_window_view(genome, READ)[starts]
    bases.ravel()[generator.integers(bases.size, size=bases.size // 200)] ^= 1
    qualities = 33 + generator.choice(np.uint8([12, 25, 37, 37, 37, 37, 37, 40]), bases.shape)
    sam = sam_records(b"chr1", starts, bases, qualities)
    header = b"@SQ\tSN:chr1\tLN:%d\n" % length
    subprocess.run(["samtools", "view", "-1", "--write-index", "-o", bam], input=header + sam, check=True)
    return bam, fasta


def mpileup(bam, fasta, output=os.devnull):
    command = ["samtools", "mpileup", "-B", "-d", "0", "-Q", "20", "-q", "20", "-f", fasta, "-o", output, bam]
    subprocess.run(command, stderr=subprocess.DEVNULL, check=True)


def same_depths(counts, bam, fasta):
    text = bam.with_suffix(".txt")
    mpileup(bam, fasta, text)
    theirs = pd.read_csv(text, sep="\t", header=None, usecols=[1, 3], quoting=3).to_numpy()
    ours = np.column_stack([counts["pos"], counts[list("ACGT")].sum(axis=1)])
    return np.array_equal(ours, theirs[theirs[:, 1] > 0])


def count(bam, fasta, jobs=1):
    return count_reads({"sample": bam}, fasta=fasta, jobs=jobs)


def peak_megabytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def fragmented(folder, contigs):
    """A pair of files with eight reads on each of many short contigs."""
    header = "".join(f"@SQ\tSN:c{number}\tLN:200\n" for number in range(contigs))
    read = f"\t60\t100M\t*\t0\t0\t{'ACGT' * 25}\t{'I' * 100}\n"
    reads = "".join(
        f"r\t{16 * (copy % 2)}\tc{number}\t1{read}" for number in range(contigs) for copy in range(8)
    )
    files = [folder / f"{name}.bam" for name in ("test", "control")]
    for file in files:
        subprocess.run(
            ["samtools", "view", "-1", "--write-index", "-o", file],
            input=(header + reads).encode(),
            check=True,
        )
    return Request([str(file) for file in files], jobs=1)


def measurements():
    if not (shutil.which("samtools") and find_spec("pysam")):
        yield skipped("counting a BAM file", PEER, "samtools or pysam is not installed")
        return
    timed = partial(seconds, repeats=3, clock=cpu_seconds)
    with tempfile.TemporaryDirectory() as scratch:
        many, few = (timed(partial(run, fragmented(Path(scratch), contigs))) for contigs in (6000, 300))
        yield within("calling from BAM files of 6,000 contigs", "300 contigs", many, few, 20)
        for shape, large, small in (
            ("deep", (3000, 10_000), (3000, 1000)),
            ("long, shallow", (2_000_000, 10), (200_000, 10)),
        ):
            files, fewer = synthesise(Path(scratch), *large), synthesise(Path(scratch), *small)
            work = f"counting a {shape} BAM file: {large[0]:,} positions at depth {large[1]:,}"
            ours, theirs = in_turn(partial(count, *files), partial(mpileup, *files), clock=cpu_seconds)
            equal = same_depths(count(*files), *files)
            accuracy = "every depth equal" if equal else "depths differ"
            yield within(work, PEER, ours, theirs, 1.5, accuracy, equal)
            yield within(work, "a tenth of the reads", ours, timed(partial(count, *fewer)), 12)
            if shape == "deep":
                peak, base = (peak_megabytes(partial(count, *each)) for each in (files, fewer))
                measured = f"{peak:.1f} MB against {base:.1f} MB"
                yield Row(f"memory for {work}", "a tenth of the reads", measured, "≤ 2×", peak <= 2 * base)
        cores = cpu_count()
        one, every = (seconds(partial(count, *files, jobs), 3, time.perf_counter) for jobs in (1, cores))
        equal = count(*files, cores).equals(count(*files))
        accuracy = "identical counts" if equal else "counts differ"
        yield faster(f"{work}, {cores} jobs", "one job", every, one, accuracy=accuracy, accurate=equal)
