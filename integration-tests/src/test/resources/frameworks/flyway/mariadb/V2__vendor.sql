SET @vendor = 'mariadb';
DELIMITER //
CREATE PROCEDURE rename_all(new_name VARCHAR(100))
BEGIN
  UPDATE product SET name = new_name;
END //
DELIMITER ;
CALL rename_all(@vendor);
