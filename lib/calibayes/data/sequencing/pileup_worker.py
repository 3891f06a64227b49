"""A script that runs ``samtools mpileup`` once for each line of JSON arguments on standard input.

A blank line follows each pileup. htslib keeps global state, so each core needs a process of its own;
this one imports nothing but pysam, and starts in a few hundredths of a second.
"""

import json
import os
import sys

if __name__ == "__main__":
    from pysam.samtools import mpileup
    from pysam.utils import SamtoolsError

    for line in sys.stdin:
        try:
            mpileup("--output", "/dev/stdout", *json.loads(line), catch_stdout=False)
        except SamtoolsError:
            sys.exit(1)  # htslib has written the cause to standard error.
        os.write(sys.stdout.fileno(), b"\n")
