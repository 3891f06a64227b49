"""Alignments made from scratch, with every base known."""

import shutil

import numpy as np
import pytest


class Lab:
    """A random genome in a folder, and files of reads aligned to it."""

    def __init__(self, folder, lengths):
        self.pysam = pytest.importorskip("pysam")
        self.folder = folder
        generator = np.random.default_rng(5)
        self.genome = {name: "".join(generator.choice(list("ACGT"), size)) for name, size in lengths.items()}
        self.fasta = folder / "genome.fa"
        # The second half is soft-masked, as repeats are in real genomes.
        masked = {name: s[: len(s) // 2] + s[len(s) // 2 :].lower() for name, s in self.genome.items()}
        self.fasta.write_text("".join(f">{name}\n{sequence}\n" for name, sequence in masked.items()))

    def read(self, pos, length=30, *, chrom=None, changes=None, quality=35, **fields):
        """A read that copies the genome from `pos`, but for `changes` from position to base."""
        chrom = chrom or next(iter(self.genome))
        bases = [(changes or {}).get(at, self.genome[chrom][at - 1]) for at in range(pos, pos + length)]
        sequence = {"cigar": f"{length}M", "seq": "".join(bases), "qual": chr(33 + quality) * length}
        return {"chrom": chrom, "pos": pos, **sequence, **fields}

    def other_base(self, pos, chrom=None):
        return {"A": "C", "C": "G", "G": "T", "T": "A"}[
            self.genome[chrom or next(iter(self.genome))][pos - 1]
        ]

    def write(self, name, reads, lengths=None):
        """A sorted and indexed BAM or CRAM file."""
        lengths = lengths or {chrom: len(sequence) for chrom, sequence in self.genome.items()}
        lines = [f"@SQ\tSN:{chrom}\tLN:{size}" for chrom, size in lengths.items()]
        for number, given in enumerate(reads):
            read = {"name": f"read{number}", "flag": 0, "mapq": 60, "mate": 0, "span": 0} | given
            read["mate_chrom"] = "=" if read["mate"] else "*"
            order = [
                "name",
                "flag",
                "chrom",
                "pos",
                "mapq",
                "cigar",
                "mate_chrom",
                "mate",
                "span",
                "seq",
                "qual",
            ]
            lines.append("\t".join(str(read[field]) for field in order))
        sam, path = self.folder / "reads.sam", self.folder / name
        sam.write_text("\n".join(lines) + "\n")
        encoding = ["--reference", str(self.fasta)] if name.endswith(".cram") else []
        self.pysam.sort(*encoding, "-o", str(path), str(sam))
        self.pysam.index(str(path))
        return path


@pytest.fixture(scope="session")
def make_lab(tmp_path_factory):
    return lambda lengths: Lab(tmp_path_factory.mktemp("lab"), lengths)


@pytest.fixture
def lab(make_lab):
    return make_lab({"chr1": 400, "chr2": 300})


@pytest.fixture
def samtools():
    return shutil.which("samtools") or pytest.skip("samtools is not installed")


@pytest.fixture
def bcftools():
    return shutil.which("bcftools") or pytest.skip("bcftools is not installed")
