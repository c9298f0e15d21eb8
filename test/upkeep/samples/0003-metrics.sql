insert into repository_snapshots (repository_id, day, totals) values
(100018, '2027-01-01', '{"openIssues": 7, "closedIssues": 0, "openPullRequests": 1, "closedPullRequests": 0, "mergedPullRequests": 0}');

insert into unchanged_observations (repository_id, day, count) values (100018, '2027-01-02', 12);
