name: Train
# Started by hand only, so that no pull request can run code on the self-hosted machine.
on:
  workflow_dispatch:
    inputs:
      notebook:
        type: choice
        options: [all, gloword, mbi_grumconv, review_features, bilstm_attention, contrastive_food, league, shortcuts]
      profile:
        type: choice
        options: [recorded, published]
permissions:
  contents: read
concurrency: train
jobs:
  train:
    runs-on: [self-hosted, gpu]
    timeout-minutes: 2880
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Install, with TensorFlow's CUDA libraries
        run: |
          make install
          .venv/bin/uv pip install --python .venv/bin/python --constraint requirements.lock "tensorflow[and-cuda]"
          .venv/bin/python -c "from sentlib.models.backend import gpu; assert gpu(), 'Keras sees no GPU'"
      - name: Train what has no record
        env:
          NOTEBOOK: ${{ inputs.notebook != 'all' && inputs.notebook || '' }}
          PROFILE: ${{ inputs.profile }}
        run: .venv/bin/sentlib run ${NOTEBOOK:+"$NOTEBOOK"} -p profile "$PROFILE"
      - name: Hand back the records, even after a failure
        if: always()
        uses: actions/upload-artifact@v4
        with:
          name: results
          path: results
