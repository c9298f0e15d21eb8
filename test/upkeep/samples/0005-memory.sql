insert into preferences (repository_id, id, surface, text, number, given_by, created_at) values
(100003, 'p-7680bb42', 'planning', 'Prefer a table of cases.', 1, 'maintainer', '2027-01-02T11:20:00Z');

insert into cards (repository_id, id, goal_id, issue, pull_request, state, content, trust, created_at) values
(100003, 'c-90e96336b324', '151187e9-b9e6-4f2a-8e88-608e539d8b07', 1, 2, 'active', '{"summary": "Add in add", "confidence": "medium", "validation": "test/add.test.js failed before the fix, and passed with it.", "revision": "d5e0c4150bd5e0c4150bd5e0c4150bd5e0c4150b", "files": [{"path": "src/add.js", "digest": "a7b0f302b6c83af2bf4de0023f76c89a8df32646"}]}', 'writer', '2027-01-02T11:20:00Z');

insert into memory_words (repository_id, lane, id, words) values (100003, 'cards', 'c-90e96336b324', 'add:1A,3A');
