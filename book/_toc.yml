format: jb-book
root: index
parts:
  - caption: The papers
    chapters:
      - file: notebooks/gloword
      - file: notebooks/mbi_grumconv
      - file: notebooks/review_features
      - file: notebooks/bilstm_attention
      - file: notebooks/contrastive_food
  - caption: Across the papers
    chapters:
      - file: notebooks/league
      - file: notebooks/shortcuts
      - file: audit
      - file: methods
  - caption: Manual
    chapters:
      - file: docs/commands
      - file: docs/data
      - file: docs/own-reviews
      - file: docs/own-paper
      - file: docs/runners
      - file: docs/speed
      - file: docs/records
      - file: api
