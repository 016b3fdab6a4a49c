# For `--software-deployment-method conda`. It holds the libraries that jobs use; betonflow
# itself is the copy that runs Snakemake.
# The floors are those of pyproject.toml, and a test keeps the two in step.
channels:
  - conda-forge
dependencies:
  - python>=3.11,<3.14
  - beautifulsoup4>=4.12
  - catboost>=1.2.8
  - ipykernel>=6.29
  - jinja2>=3.1
  - joblib>=1.4
  - markupsafe>=3.0
  - matplotlib-base>=3.10
  - nbconvert-core>=7.17
  - nbformat>=5.10
  - numpy>=2.2
  - openpyxl>=3.1
  - papermill>=2.6
  - pillow>=11.0
  - platformdirs>=4.6
  - psutil>=6.0
  - pydantic>=2.11
  - pylatexenc>=2.10
  - python-docx>=1.1
  - pyyaml>=6.0
  - rapidfuzz>=3.14
  - rich>=13.9
  - ruamel.yaml>=0.19
  - scikit-learn>=1.7
  - scipy>=1.15
  - seaborn-base>=0.13.2
  - shap>=0.48
  - simpleeval>=1.0.5
  - threadpoolctl>=3.5
  - traitlets>=5.14
  - typer>=0.20
  - xlrd>=2.0
  - xlsxwriter>=3.2
  - pip
  - pip:
      # Not on conda-forge, or too old there.
      - pandas>=3.1
      - python-calamine>=0.12
