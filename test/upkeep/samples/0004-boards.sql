insert into base_tables (base, name, table_id) values ('base', 'Goals', 'tbl1');

insert into base_rows (base, table_name, key, record_id, create_token) values
('base', 'Goals', 'written', 'rec1', null),
('base', 'Goals', 'unconfirmed', null, '0b0e4c0e-6d0c-4c65-9d55-1f6f1c1f7a10');
