CREATE TABLE `channel_faults` (
	`channel_id` text PRIMARY KEY NOT NULL,
	`since_ms` integer NOT NULL,
	`problem` text NOT NULL,
	`stage` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `deliveries` (
	`seq` integer PRIMARY KEY NOT NULL,
	`event_id` text NOT NULL,
	`type` text NOT NULL,
	`state` text NOT NULL,
	`tries` integer NOT NULL,
	`tried_at_ms` integer NOT NULL,
	`next_try_at_ms` integer,
	`problem` text
);
--> statement-breakpoint
CREATE INDEX `deliveries_unsettled` ON `deliveries` (`state`,`next_try_at_ms`) WHERE state in ('retrying', 'failed');--> statement-breakpoint
CREATE TABLE `devices` (
	`id` text PRIMARY KEY NOT NULL,
	`actor` text NOT NULL,
	`name` text NOT NULL,
	`sealed` text NOT NULL,
	`created_at_ms` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `readers` (
	`name` text PRIMARY KEY NOT NULL,
	`after_seq` integer NOT NULL,
	`state` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `webhook` (
	`id` integer PRIMARY KEY NOT NULL,
	`sealed` text NOT NULL
);
