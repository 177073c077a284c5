title: Rebuild the shipped weights
description: >-
  Train the boundary model and the titler from a folder of documents. The results go to weights/,
  and only `install` replaces the files of the checkout. docs/training.md describes the folder.

vars:
  documents: documents
  seed: 0
  steps: 2200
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
        --leave-out ${vars.leave_out} --seed ${vars.seed} --steps ${vars.steps}
    deps: ["${vars.documents}"]
    outputs: [weights/boundaries.npz]
