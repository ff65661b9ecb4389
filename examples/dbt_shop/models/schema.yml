models:
  - name: revenue
    config:
      meta:
        owner: finance@example.com

exposures:
  - name: sales_dashboard
    type: dashboard
    owner:
      email: sales@example.com
    depends_on:
      - ref('revenue')
