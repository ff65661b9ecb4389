select placed_on, sum(amount - discount) as revenue
from {{ ref('orders') }}
group by placed_on
