// SPDX-License-Identifier: MIT OR GPL-2.0
/*
 * A driver for QEMU's edu function that misbehaves on request, for tests/faults. Each file in
 * /sys/kernel/debug/faulty takes a number, and 0 always makes it behave.
 */
#include <linux/debugfs.h>
#include <linux/delay.h>
#include <linux/module.h>
#include <linux/pci.h>

#define EDU_RAISE_IRQ 0x60
#define EDU_CLEAR_IRQ 0x64

static DEFINE_MUTEX(bus_lock);
static DEFINE_SPINLOCK(state_lock);
static DECLARE_COMPLETION(handled);
static void __iomem *registers;
static unsigned int handler_ms;
static int fans[1];
static int *fan_table[] = { fans, NULL };

static irqreturn_t faulty_interrupt(int irq, void *unused)
{
	writel(1, registers + EDU_CLEAR_IRQ);
	mdelay(handler_ms);
	complete(&handled);
	return IRQ_HANDLED;
}

static int faulty_raise_interrupt(void *unused, u64 ms)
{
	handler_ms = ms;
	writel(1, registers + EDU_RAISE_IRQ);
	return wait_for_completion_interruptible(&handled);
}

/* The holder's own sleep is interruptible, so only those who wait for it count as hung. */
static int faulty_hold_bus(void *unused, u64 ms)
{
	mutex_lock(&bus_lock);
	if (ms)
		msleep_interruptible(ms);
	mutex_unlock(&bus_lock);
	return 0;
}

static int faulty_spin(void *unused, u64 ms)
{
	spin_lock(&state_lock);
	while (ms--)
		udelay(1000);
	spin_unlock(&state_lock);
	return 0;
}

static int faulty_check_fan(void *unused, u64 fan)
{
	WARN_ON(fan >= ARRAY_SIZE(fans));
	return 0;
}

static int faulty_start_fan(void *unused, u64 fan)
{
	*READ_ONCE(fan_table[fan % ARRAY_SIZE(fan_table)]) = 1;
	return 0;
}

DEFINE_DEBUGFS_ATTRIBUTE(interrupt_file, NULL, faulty_raise_interrupt, "%llu");
DEFINE_DEBUGFS_ATTRIBUTE(hold_file, NULL, faulty_hold_bus, "%llu");
DEFINE_DEBUGFS_ATTRIBUTE(spin_file, NULL, faulty_spin, "%llu");
DEFINE_DEBUGFS_ATTRIBUTE(warn_file, NULL, faulty_check_fan, "%llu");
DEFINE_DEBUGFS_ATTRIBUTE(oops_file, NULL, faulty_start_fan, "%llu");

static int faulty_probe(struct pci_dev *device, const struct pci_device_id *id)
{
	struct dentry *folder;
	int error = pcim_enable_device(device);

	if (error)
		return error;
	pci_set_master(device);
	registers = pcim_iomap(device, 0, 0);
	if (!registers || pci_alloc_irq_vectors(device, 1, 1, PCI_IRQ_MSI) < 0)
		return -ENODEV;
	error = devm_request_irq(&device->dev, pci_irq_vector(device, 0), faulty_interrupt, 0,
				 "fan-tach", NULL);
	if (error)
		return error;
	folder = debugfs_create_dir("faulty", NULL);
	debugfs_create_file_unsafe("interrupt", 0200, folder, NULL, &interrupt_file);
	debugfs_create_file_unsafe("hold", 0200, folder, NULL, &hold_file);
	debugfs_create_file_unsafe("spin", 0200, folder, NULL, &spin_file);
	debugfs_create_file_unsafe("warn", 0200, folder, NULL, &warn_file);
	debugfs_create_file_unsafe("oops", 0200, folder, NULL, &oops_file);
	return 0;
}

static const struct pci_device_id faulty_ids[] = { { PCI_DEVICE(0x1234, 0x11e8) }, {} };

static struct pci_driver faulty_driver = {
	.name = "faulty",
	.id_table = faulty_ids,
	.probe = faulty_probe,
	.driver.suppress_bind_attrs = true,
};

/* With no exit function, the module cannot be removed. */
builtin_pci_driver(faulty_driver);
MODULE_DESCRIPTION("A driver that misbehaves on request");
MODULE_LICENSE("Dual MIT/GPL");
