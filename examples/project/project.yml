title: Align medicine leaflets
description: >-
  Learn how a kind of document is divided and which topics its parts share, check the result on
  other documents, and ship it as a package. To use your own documents, replace the assets.

vars:
  name: leaflets
  version: 1.0.0
  n_topics: 6
  query: storage=store, keep, expiry date

directories: [assets, configs, corpus, packages, pipelines, reports, scripts]

assets:
  - dest: assets/train.jsonl
    description: Eight model-written leaflets with model-labelled segments and topics
  - dest: assets/dev.jsonl
    description: Four more, for evaluation
  - dest: assets/headed
    description: The eight again, with headings, as Markdown, HTML and Word
  - dest: assets/calmivex.pdf
    description: One of the other four, without headings
  - dest: assets/amblerol-revised.md
    description: A later version of one of the eight

workflows:
  all: [convert, assemble, calibrate, train, fit, evaluate, report, find, compare, package]
  # This one needs no labels. It needs the `documents` extra.
  documents: [learn-headings, outline]

commands:
  - name: convert
    help: Turn the labelled JSONL into spaCy's DocBin format
    script:
      - python scripts/convert.py assets/train.jsonl corpus/train.spacy
      - python scripts/convert.py assets/dev.jsonl corpus/dev.spacy
    deps: [scripts/convert.py, assets/train.jsonl, assets/dev.jsonl]
    outputs: [corpus/train.spacy, corpus/dev.spacy]

  - name: assemble
    help: Build the pipeline from its config
    script:
      - >-
        python -m spacy assemble configs/leaflets.cfg pipelines/assembled
        --components.wmi_segmenter.n_topics ${vars.n_topics}
    deps: [configs/leaflets.cfg]
    outputs: [pipelines/assembled]

  - name: calibrate
    help: Learn how often to cut, and how segments open and close
    script:
      - >-
        python -m spacy segment calibrate corpus/train.spacy
        --model pipelines/assembled --save pipelines/calibrated
    deps: [corpus/train.spacy, pipelines/assembled]
    outputs: [pipelines/calibrated]

  - name: train
    help: Train the boundary model with spaCy's own loop, which suits dozens of documents or more
    script:
      - >-
        python -m spacy train configs/training.cfg --output pipelines/trained
        --paths.train corpus/train.spacy --paths.dev corpus/dev.spacy
    deps: [configs/training.cfg, corpus/train.spacy, corpus/dev.spacy]
    outputs: [pipelines/trained/model-best]

  - name: fit
    help: Learn the topics that the documents share, named by their labels
    script:
      - >-
        python -m spacy segment align corpus/train.spacy
        --model pipelines/calibrated --save pipelines/fitted --output reports/topics.txt
    deps: [corpus/train.spacy, pipelines/calibrated]
    outputs: [pipelines/fitted, reports/topics.txt]

  - name: evaluate
    help: Score cuts and topics on documents that the pipeline has not seen
    script:
      - python -m spacy segment evaluate corpus/dev.spacy --model pipelines/fitted --align
    deps: [corpus/dev.spacy, pipelines/fitted]

  - name: report
    help: Compare all the documents topic by topic, as a page and as a table
    script:
      - >-
        python -m spacy segment align corpus
        --model pipelines/fitted --format html --output reports/${vars.name}.html
      - >-
        python -m spacy segment align corpus
        --model pipelines/fitted --format table --output reports/${vars.name}.csv
    deps: [corpus, pipelines/fitted]
    outputs: ["reports/${vars.name}.html", "reports/${vars.name}.csv"]

  - name: find
    help: Find one passage in each document, as a table and as a page in which to check it
    script:
      - >-
        python -m spacy segment find corpus
        --query "${vars.query}" --format table --output reports/found.csv
      - python -m spacy segment find corpus --query "${vars.query}" --output reports/found.html
    deps: [corpus]
    outputs: [reports/found.csv, reports/found.html]

  - name: compare
    help: Show what changed between two versions of a leaflet, side by side
    script:
      - >-
        python -m spacy segment compare assets/headed/amblerol.md assets/amblerol-revised.md
        --output reports/changes.html
    deps: [assets/headed, assets/amblerol-revised.md]
    outputs: [reports/changes.html]

  - name: package
    help: Build a wheel of the fitted pipeline
    script:
      - >-
        python -m spacy package pipelines/fitted packages --meta-path configs/meta.json
        --name ${vars.name} --version ${vars.version} --build none --force
      # spaCy's own build step downloads its tools, and this one works offline, with
      # setuptools 70.1 or later.
      - >-
        python -m pip wheel packages/en_${vars.name}-${vars.version}
        --wheel-dir packages --no-deps --no-index --no-build-isolation --no-cache-dir
    deps: [pipelines/fitted, configs/meta.json]
    outputs_no_cache: ["packages/en_${vars.name}-${vars.version}-py3-none-any.whl"]

  - name: learn-headings
    help: Learn how to cut from documents whose own headings mark the right places
    script:
      - python -m spacy segment calibrate assets/headed --save pipelines/headed
    deps: [assets/headed]
    outputs: [pipelines/headed]

  - name: outline
    help: Cut a PDF in that way, and write its titled segments as Markdown and as a table
    script:
      - >-
        python -m spacy segment split assets/calmivex.pdf
        --model pipelines/headed --output reports/calmivex.md
      - >-
        python -m spacy segment split assets/calmivex.pdf
        --model pipelines/headed --output reports/calmivex.csv
    deps: [assets/calmivex.pdf, pipelines/headed]
    outputs: [reports/calmivex.md, reports/calmivex.csv]
