COPY product (id, name, stock) FROM stdin;
4	copied	0
\.
