CREATE TEMPORARY TABLE vendor AS SELECT 'postgresql' AS name;
DO $$ BEGIN UPDATE product SET name = (SELECT name FROM vendor); END $$;
