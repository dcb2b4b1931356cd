name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-22.04 # The IMAP tests write a configuration for Dovecot 2.3.
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          # The last one runs the tests. The layer is built for 3.13.
          python-version: |
            3.13
            3.11
      - run: sudo apt-get update && sudo apt-get install -y --no-install-recommends dovecot-imapd
      - run: .ci/run
