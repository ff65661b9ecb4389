"""`memsieve catalog import` takes files or folders, and tells each format from its content.

- **dbt's `manifest.json`,** versions 4 to 12, with the `catalog.json` beside it. Every node is
  read, with its compiled SQL and its configuration. Owners come from `meta.owner`, `meta.owners`,
  a group or an exposure, and a test belongs to the owners of its model.
- **DataHub's MCP and MCE files.** Schemas, owners, tags and terms are read, and whatever names a
  dataset or a column: lineage, charts, jobs, foreign keys, assertions, saved queries and ML
  features. Where only the table is named, the effect is `unknown`. Of a patch, only additions
  count.
- **OpenLineage events,** as JSON or JSON Lines. Schemas, owners, tags and column lineage are read,
  with filters and joins. A job's last run counts.

An import replaces what its source said before. The source is the dbt project, or else the file's
path, unless `--source` names it. Where two sources describe one asset, the later stands.

The text is redacted, and SQL is not kept. A title, owner or label that reads as an order to an
agent is replaced by `withheld-` and a number.
"""
