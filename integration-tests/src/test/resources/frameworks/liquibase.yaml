databaseChangeLog:
  - changeSet:
      id: products
      author: shop
      changes:
        - createTable:
            tableName: product
            columns:
              - column: {name: id, type: BIGINT, constraints: {primaryKey: true}}
              - column: {name: name, type: VARCHAR(100)}
        - sql: INSERT INTO product VALUES (1, 'new'), (2, 'new'), (3, 'new')
        - addColumn:
            tableName: product
            columns:
              - column: {name: stock, type: INT, defaultValueNumeric: 0}
