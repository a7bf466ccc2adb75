# conda env create -f environment.yml, in this folder. Then: conda activate lfd-aides
name: lfd-aides
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - anywidget>=0.9
  - contourpy>=1.2
  - ipywidgets>=7.7
  - joblib>=1.2
  - jupyter
  - matplotlib-base>=3.8
  - numpy>=1.26
  - openpyxl>=3.1
  - pandas>=2.2
  - pillow>=10.1
  - scikit-learn>=1.6
  - scipy>=1.11
  - threadpoolctl>=3.1
  - tqdm>=4.66
  # grading
  - alembic>=1.7
  - filelock>=3.12
  - latex2mathml>=3.77
  - mistune>=3
  - nbgrader>=0.9.5,<0.10
  - psutil>=5.9
  - python-dateutil>=2.8
  - sqlalchemy>=1.4
  # tests
  - hypothesis
  - jupytext>=1.16
  - nbval>=0.11
  - pytest>=8
  - pytest-timeout
  - pytest-xdist
  - voila
  - pip
  - pip:
      - -e .[test]
