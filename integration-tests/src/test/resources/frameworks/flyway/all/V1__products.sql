CREATE TABLE product (id BIGINT PRIMARY KEY, name VARCHAR(100), stock INT);
INSERT INTO product VALUES (1, 'new', 0), (2, 'new', 0), (3, 'new', 0);
