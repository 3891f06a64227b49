"""The formats of sequencing: alignments, VCF, regions, genomes and count tables."""
