"""The peak memory of one `calibayes call` on an exome-sized pair, and at its limit of size.

One simulated chromosome is repeated under many names. The files take 5 GB of the temporary folder.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
from bench_reads import LETTERS, READ, sam_records
from harness import Row, skipped

from calibayes.data.sequencing.counts import MOST_ROWS

LENGTH = 1_000_000
EXOME = 40
# Memory depends on the positions that show an allele. They are 14%, as at depth 150 with 0.1% of errors.
DEPTH, ERRORS = 30, 0.005
# One deep spot makes the columns of counts as wide as those of a real exome.
DEEP_SPOT = 1000
GERMLINE, SOMATIC = np.arange(500, LENGTH, 1000), np.arange(25_000, LENGTH, 50_000)
SAMPLES = {"tumor": np.append(GERMLINE, SOMATIC), "normal": GERMLINE}
NAME = b"chrN"
PEAK = "peak resident memory"


def sequenced(genome, variants, generator):
    """SAM records of a sample that has each of the variants in half of its reads."""
    copies = np.stack([genome, genome])
    copies[1, variants] ^= 2
    starts = generator.integers(-READ, LENGTH, size=LENGTH * DEPTH // READ).clip(0, LENGTH - READ)
    starts = np.sort(np.append(starts, np.full(DEEP_SPOT, LENGTH // 3)))
    windows = np.lib.stride_tricks.sliding_window_view(copies, READ, axis=1)
    bases = windows[generator.integers(2, size=len(starts)), starts]
    wrong = generator.integers(bases.size, size=int(bases.size * ERRORS))
    bases.ravel()[wrong] ^= generator.integers(1, 4, len(wrong), dtype=np.uint8)
    return sam_records(NAME, starts, bases, np.full_like(bases, ord("F")))


def repeated(text, times):
    return (text.replace(NAME, b"chr%d" % number) for number in range(times))


def write(path, header, text, times):
    with path.open("wb") as file:
        file.write(header)
        file.writelines(repeated(text, times))
    return path


def alignments(folder, records, times):
    header = b"".join(repeated(b"@SQ\tSN:%s\tLN:%d\n" % (NAME, LENGTH), times))
    for sample, text in records.items():
        command = ["samtools", "view", "-1", "--write-index", "-o", folder / f"{sample}.bam"]
        with subprocess.Popen(command, stdin=subprocess.PIPE) as samtools:
            samtools.stdin.write(header)
            samtools.stdin.writelines(repeated(text, times))
    return [folder / f"{sample}.bam" for sample in records]


def rows_of(text):
    """The header of a file about one chromosome, and its rows with that chromosome called `NAME`."""
    start = text.rindex(b"\n", 0, text.index(b"chr0\t")) + 1
    return text[:start], text[start:].replace(b"chr0", NAME)


def measured(work, files, fasta, times, at_most):
    """Call in a process of its own, and then delete the files."""
    out = fasta.with_name("calls.vcf")
    command = [sys.executable, "-m", "calibayes", "call", *files, "--fasta", fasta, "--out", out]
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    minutes = (time.perf_counter() - started) / 60
    for file in files:
        file.unlink()
    if status:
        return Row(work, PEAK, "the command failed", f"≤ {at_most} GB", False)
    gigabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
    records = pd.read_csv(out, sep="\t", comment="#", header=None)
    planted = records.loc[records[6] == "PASS", 1].isin(SOMATIC + 1)
    true, false, total = planted.sum(), (~planted).sum(), times * len(SOMATIC)
    met = bool(gigabytes <= at_most and total - true + false <= total / 10)
    accuracy = f"{true:,} of {total:,} variants found, {false:,} false"
    return Row(work, PEAK, f"{gigabytes:.1f} GB, in {minutes:.0f} minutes", f"≤ {at_most} GB", met, accuracy)


def measurements():
    work = f"calling a pair at {EXOME * LENGTH:,} positions"
    if not (shutil.which("samtools") and shutil.which("bcftools") and find_spec("pysam")):
        yield skipped(work, PEAK, "samtools, bcftools or pysam is not installed")
        return
    generator = np.random.default_rng(1)
    genome = generator.integers(4, size=LENGTH, dtype=np.uint8)
    records = {sample: sequenced(genome, variants, generator) for sample, variants in SAMPLES.items()}
    most = MOST_ROWS // (len(SAMPLES) * LENGTH)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        fasta = write(folder / "genome.fa", b"", b">%s\n%s\n" % (NAME, LETTERS[genome].tobytes()), most)
        yield measured(f"{work}, from BAM files", alignments(folder, records, EXOME), fasta, EXOME, 6)

        files = alignments(folder, records, 1)
        pile = (
            f"bcftools mpileup -Ou -B -d {10 * DEEP_SPOT} -a AD,ADF,ADR -f {fasta.name} tumor.bam normal.bam"
        )
        text = subprocess.check_output(f"{pile} | bcftools annotate -x INFO", shell=True, cwd=folder)
        header, rows = rows_of(text)
        vcf = write(folder / "pair.vcf", header.replace(b".bam", b""), rows, EXOME)
        yield measured(f"{work}, from a VCF file of them all", [vcf], fasta, EXOME, 6)

        table = folder / "counts.tsv"
        subprocess.check_output([sys.executable, "-m", "calibayes", "call", *files, "--counts", table])
        write(table, *rows_of(table.read_bytes()), most)
        yield measured(f"calling a count table of {MOST_ROWS:,} rows, the limit", [table], fasta, most, 24)
