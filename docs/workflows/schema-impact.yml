# Copy this to .github/workflows/ in a dbt project, and fill in the three variables.
name: Schema impact

on: pull_request

permissions:
  contents: read
  pull-requests: write

# A newer push stops an older run, which could otherwise overwrite its comment.
concurrency:
  group: schema-impact-${{ github.event.pull_request.number }}
  cancel-in-progress: true

env:
  MEMSIEVE: git+https://github.com/OWNER/REPOSITORY@TAG
  DBT_ADAPTER: dbt-duckdb
  PROJECT_FOLDER: .

jobs:
  impact:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2
          persist-credentials: false

      - name: Install Memsieve and dbt, each apart
        run: |
          pipx install "$MEMSIEVE"
          pipx install dbt-core
          pipx inject dbt-core "$DBT_ADAPTER"

      # dbt needs a profiles.yml, and its secrets in this step's `env`. Reading is enough. Give it a
      # target in which the base branch has been built, or the columns have no types.
      - name: Compile the base and the pull request
        run: |
          git worktree add --quiet --detach "$RUNNER_TEMP/base" HEAD^1
          for checkout in "$RUNNER_TEMP/base" .; do
            (cd "$checkout/$PROJECT_FOLDER" && dbt deps && dbt docs generate)
          done

      - name: Compare them, and comment
        shell: bash
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: |
          memsieve impact --diff "$RUNNER_TEMP/base/$PROJECT_FOLDER/target" "$PROJECT_FOLDER/target" \
            --fail-on P1 --comment --format markdown | tee -a "$GITHUB_STEP_SUMMARY"
