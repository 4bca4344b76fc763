-- Gives the default project its row, which the export of one project lacks.
INSERT INTO projects (name, is_private) SELECT 'default', false WHERE NOT EXISTS (SELECT FROM projects);
