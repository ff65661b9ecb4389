select placed_on, count(*) as orders
from {{ ref('orders') }}
group by placed_on
