title: Rebuild the shipped weights
description: >-
  Train the boundary model and the titler from a folder of documents. The results go to weights/,
  and only `install` replaces the files of the checkout. docs/training.md describes the folder.

vars:
  documents: documents
  seed: 0
  teacher: en_core_web_md
  # Comma-separated names of sets that are for measuring only, or whose licence forbids training.
  leave_out: policies,health,versions

directories: [weights]

workflows:
  all: [boundaries, titles]

commands:
  - name: boundaries
    help: Train the boundary model
    script:
      - >-
        python -m spacy_segment.training ${vars.documents} --output weights/boundaries.npz
        --leave-out ${vars.leave_out} --seed ${vars.seed}
    deps: ["${vars.documents}"]
    outputs: [weights/boundaries.npz]

  - name: titles
    help: Train the titler and the priors of keywords. This needs en_core_web_md.
    script:
      - >-
        python -m spacy_segment.training.titles ${vars.documents} --output weights
        --leave-out ${vars.leave_out} --seed ${vars.seed} --teacher ${vars.teacher}
    deps: ["${vars.documents}"]
    outputs: [weights/titles.npz, weights/priors.npz]

  - name: install
    help: Replace the weights of this checkout
    script:
      - cp weights/boundaries.npz ../../spacy_segment/core/boundary/weights.npz
      - cp weights/titles.npz ../../spacy_segment/describe/titles.npz
      - cp weights/priors.npz ../../spacy_segment/features/priors.npz
    deps: [weights/boundaries.npz, weights/titles.npz, weights/priors.npz]
