-- The free plan counts each row that a statement writes, in a table or an index. So an index is made last.
ALTER TABLE `records` RENAME TO `released_records`;--> statement-breakpoint
-- With no row ids its key needs no index, which saves a row on each write.
CREATE TABLE `records` (
	`id` text NOT NULL,
	`rail` text NOT NULL,
	`type` text NOT NULL,
	`parent_id` text,
	`intent_id` text,
	`intent_seq` integer,
	`status` text NOT NULL,
	`detail` text,
	`settled_at_ms` integer,
	`money_received` text,
	`amount_cents` integer,
	`times_paid` integer,
	`event_ids` text DEFAULT '[]' NOT NULL,
	`changed_at_ms` integer NOT NULL,
	PRIMARY KEY(`id`, `rail`)
) WITHOUT ROWID;--> statement-breakpoint
INSERT INTO `records`
SELECT `id`, `rail`, coalesce(`type`, iif(`id` = `payment_id`, 'payment', 'refund')), nullif(`payment_id`, `id`), `intent_id`,
	`intent_seq`, `status`, `detail`, `settled_at_ms`, `money_received`, `amount_cents`, `times_paid`, `event_ids`, `changed_at_ms`
FROM `released_records`;--> statement-breakpoint
DROP TABLE `released_records`;--> statement-breakpoint
CREATE INDEX `records_by_parent` ON `records` (`parent_id`) WHERE "records"."parent_id" is not null;--> statement-breakpoint
CREATE INDEX `mandates_by_status` ON `records` (`type`,`status`,`intent_seq`) WHERE type = 'mandate';--> statement-breakpoint
ALTER TABLE `aliases` RENAME COLUMN `payment_id` TO `record_id`;--> statement-breakpoint
ALTER TABLE `due_work` RENAME TO `released_due_work`;--> statement-breakpoint
CREATE TABLE `due_work` (
	`task` text NOT NULL,
	`subject` text NOT NULL,
	`lane` text DEFAULT '' NOT NULL,
	`due_at_ms` integer NOT NULL,
	`runs` integer NOT NULL,
	`turn` integer DEFAULT 0 NOT NULL,
	PRIMARY KEY(`task`, `subject`)
) WITHOUT ROWID;--> statement-breakpoint
INSERT INTO `due_work`
SELECT `task`, coalesce(`polled_rail` || ' ' || `subject`, `subject`), coalesce(`polled_rail` || ' reads', (
	SELECT `rail` || CASE `task`
		WHEN 'execute_intent' THEN iif(`batch_id` IS NULL, ' sends', ' groups')
		WHEN 'recover_intent' THEN ' recovery'
		ELSE ' reads'
	END FROM `intents` WHERE `id` = `subject`
), `task`), `due_at_ms`, `runs`, `turn`
FROM (
	SELECT *, rowid AS `turn`,
		(SELECT `rail` FROM `records` WHERE `task` = 'poll_record' AND (`id` = `subject` OR `parent_id` = `subject`)) AS `polled_rail`
	FROM `released_due_work`
);--> statement-breakpoint
DROP TABLE `released_due_work`;--> statement-breakpoint
CREATE INDEX `due_work_by_lane` ON `due_work` (`lane`,`due_at_ms`,`turn`);--> statement-breakpoint
ALTER TABLE `known_accounts` RENAME TO `released_known_accounts`;--> statement-breakpoint
CREATE TABLE `known_accounts` (
	`last_four` text NOT NULL,
	`digest` text NOT NULL,
	`length` integer NOT NULL,
	PRIMARY KEY(`last_four`, `digest`)
) WITHOUT ROWID;--> statement-breakpoint
INSERT INTO `known_accounts` SELECT * FROM `released_known_accounts`;--> statement-breakpoint
DROP TABLE `released_known_accounts`;--> statement-breakpoint
ALTER TABLE `used_challenges` RENAME TO `released_used_challenges`;--> statement-breakpoint
CREATE TABLE `used_challenges` (
	`challenge` text PRIMARY KEY NOT NULL,
	`expires_at_ms` integer NOT NULL
) WITHOUT ROWID;--> statement-breakpoint
INSERT INTO `used_challenges` SELECT * FROM `released_used_challenges`;--> statement-breakpoint
DROP TABLE `released_used_challenges`;--> statement-breakpoint
CREATE TABLE `account_checks` (
	`intent_id` text PRIMARY KEY NOT NULL,
	`verification` text NOT NULL
);--> statement-breakpoint
INSERT INTO `account_checks` SELECT `id`, `verification` FROM `intents` WHERE `verification` <> 'not_verified';--> statement-breakpoint
ALTER TABLE `intents` DROP COLUMN `verification`;--> statement-breakpoint
ALTER TABLE `intents` DROP COLUMN `line_count`;--> statement-breakpoint
ALTER TABLE `intents` ADD `sealed_references` text;--> statement-breakpoint
ALTER TABLE `intents` ADD `is_written_off` integer DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE `payees` ADD `disabled_by` text;--> statement-breakpoint
UPDATE `intents` SET `is_written_off` = true
WHERE `state` = 'failed' AND `id` IN (SELECT `subject` FROM `due_work` WHERE `task` = 'recheck_settlement');--> statement-breakpoint
INSERT INTO `counters` (`name`, `period`, `value`)
SELECT `bucket`, 'written_off', sum(`amount_cents`) FROM (
	SELECT iif(`needs_allowance`, 'allowance', 'money_out') AS `bucket`, `amount_cents` FROM `intents`
	WHERE `state` = 'failed' AND `is_written_off` AND `kind` IN ('initiate_refund', 'create_payout')
	UNION ALL
	SELECT 'standing:' || `kind`, `amount_cents` FROM `intents`
	WHERE `state` = 'failed' AND `is_written_off` AND instr(`approvers`, '"standing_approval"')
) GROUP BY `bucket`;--> statement-breakpoint
CREATE TABLE `column_choices` (
	`headings_digest` text PRIMARY KEY NOT NULL,
	`fields` text NOT NULL
);--> statement-breakpoint
CREATE TABLE `drafts` (
	`id` text PRIMARY KEY NOT NULL,
	`kind` text NOT NULL,
	`name` text NOT NULL,
	`created_at_ms` integer NOT NULL,
	`sealed_tables` text,
	`sealed_answers` text,
	`reading` text NOT NULL,
	`intent_id` text
);--> statement-breakpoint
ALTER TABLE `payees` ADD `may_return` integer DEFAULT false NOT NULL;--> statement-breakpoint
UPDATE `payees` SET `may_return` = true
WHERE `account_digest` = (SELECT `successor`.`account_digest` FROM `payees` `successor` WHERE `successor`.`id` = `payees`.`replaced_by_id`);
