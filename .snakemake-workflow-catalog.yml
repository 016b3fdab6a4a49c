usage:
  software-stack-deployment:
    conda: true
    apptainer: false
    apptainer+conda: false
  mandatory-flags:
    desc: >-
      Run from a clone, with betonflow installed beside Snakemake (`./run snakemake` does both):
      the Snakefile plans its jobs with the package.
    flags: --cores all
  report: true
