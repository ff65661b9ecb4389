select id, placed_on, amount, discount from {{ ref('raw_orders') }}
