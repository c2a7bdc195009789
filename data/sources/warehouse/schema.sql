-- One row for each customer account.
CREATE TABLE shop.customers (
    customer_id BIGINT PRIMARY KEY,
    email TEXT,
    country TEXT, -- ISO 3166 code
    signed_up_at TIMESTAMP
);

-- One row for each order, from checkout on.
CREATE TABLE shop.orders (
    order_id BIGINT PRIMARY KEY,
    customer_id BIGINT REFERENCES shop.customers (customer_id),
    campaign_id BIGINT, -- the campaign of the last click, if any
    status TEXT, -- placed, paid, shipped or cancelled
    total_cents BIGINT, -- with tax and shipping
    placed_at TIMESTAMP
);

-- One row for each product in an order.
CREATE TABLE shop.order_items (
    order_id BIGINT REFERENCES shop.orders (order_id),
    product_id BIGINT REFERENCES shop.products (product_id),
    quantity INT,
    unit_price_cents BIGINT
);

CREATE TABLE shop.products (
    product_id BIGINT PRIMARY KEY,
    title TEXT,
    category TEXT
);

-- Money paid back. An order can have several refunds.
CREATE TABLE shop.refunds (
    refund_id BIGINT PRIMARY KEY,
    order_id BIGINT REFERENCES shop.orders (order_id),
    amount_cents BIGINT,
    reason TEXT,
    refunded_at TIMESTAMP
);
